"""Gene Ontology annotation files (GAF 1.0 to 2.2): tab-separated, unquoted, with comments that start with `!`."""

import re
from collections import Counter
from collections.abc import Container

import pyarrow as pa

from nodecast.core.errors import InputError
from nodecast.tables.table import Choice, Table

_DATABASE, _ID, _SYMBOL, _QUALIFIER, _TERM, _EVIDENCE, _SYNONYMS = 0, 1, 2, 3, 4, 6, 10
_KINDS = {"id": "ids", "symbol": "symbols", "synonym": "symbols or else synonyms"}
_NEARLY_AS_MANY = 0.9

Product = tuple[str, str]


def parse_gaf(name: str, text: str, kind: Choice, known: Container[str] | None) -> Table:
    """A row per gene product and term. Products get the `kind` of name asked for, or else the one that is `known`."""
    if kind is not None and str(kind).lower() not in _KINDS:
        raise InputError(f"{name} is a GO annotation file, so --node is id, symbol or synonym, not {kind!r}.")
    names: dict[Product, list[str]] = {}
    pairs: dict[tuple[Product, str], None] = {}
    skipped: Counter[str] = Counter()
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip() or line.lstrip().startswith("!"):
            continue
        cells = [cell.strip() for cell in line.split("\t", _SYNONYMS + 1)]
        if len(cells) <= _SYNONYMS or not cells[_ID] or not cells[_TERM]:
            raise InputError(
                f"{name}, line {number:,}: A GO annotation has 15 or 17 cells separated by tabs, with an id in the "
                "second and a term in the fifth. Is the file cut short?"
            )
        if "NOT" in re.split(r"[|\s]", cells[_QUALIFIER].upper()):
            skipped["NOT rows"] += 1
        elif cells[_EVIDENCE] == "ND":
            skipped["ND rows, which say that nothing is known,"] += 1
        else:
            product = cells[_DATABASE], cells[_ID]
            names.setdefault(product, [cells[_SYMBOL], *cells[_SYNONYMS].split("|")])
            pairs[product, cells[_TERM]] = None
    chosen, notes = _choose(names, str(kind).lower() if kind else None, known)
    rows = [(chosen[product], term) for product, term in pairs if product in chosen]
    columns = [pa.chunked_array([[row[at] for row in rows]], pa.string()) for at in range(2)]
    left_out = (f"{what} left out: {count:,}" for what, count in skipped.items())
    return Table(name, columns, ["node", "label"], notes=("read as a GO annotation file", *left_out, *notes))


def _choose(
    names: dict[Product, list[str]], kind: str | None, known: Container[str] | None
) -> tuple[dict[Product, str], list[str]]:
    """The name of each product, and notes. Synonyms are the least safe, so they must match clearly more."""
    options = {"id": {product: product[1] for product in names}}
    options["symbol"] = {product: symbol or product[1] for product, (symbol, *_) in names.items()}
    if known is None:
        if kind == "synonym":
            raise InputError("Synonyms are matched with the ids of a graph: pass graph= too.")
        return options[kind or "id"], [f"nodes from the products' {_KINDS[kind or 'id']}"]
    options["synonym"] = _by_synonym(names, options["symbol"], known)
    found = {option: sum(name in known for name in chosen.values()) for option, chosen in options.items()}
    kind = kind or next(option for option in options if found[option] >= _NEARLY_AS_MANY * max(found.values()))
    notes = [f"nodes from the products' {_KINDS[kind]}, which match {found[kind]:,} of {len(names):,} (see --node)"]
    if ambiguous := [names[product][0] for product in names if product not in options[kind]]:
        notes.append(
            f"products left out, as their synonyms are ambiguous: {len(ambiguous):,}, such as {ambiguous[0]!r}"
        )
    return options[kind], notes


def _by_synonym(
    names: dict[Product, list[str]], symbols: dict[Product, str], known: Container[str]
) -> dict[Product, str]:
    """A synonym stands in for an unknown symbol if it is the gene's only known one, and no other gene claims it."""
    claims = {
        product: {symbols[product]} if symbols[product] in known else {name for name in all_names if name in known}
        for product, all_names in names.items()
    }
    genes = Counter(name for name, _ in {(name, symbols[product]) for product in claims for name in claims[product]})
    chosen = {}
    for product, claimed in claims.items():
        if claimed <= {symbols[product]}:
            chosen[product] = symbols[product]
        elif len(claimed) == 1 and genes[min(claimed)] == 1:
            chosen[product] = min(claimed)
    return chosen
