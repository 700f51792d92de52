"""The manual and the API reference as a site: `sphinx-build -W docs build/site`."""

import nodecast

project, release = "nodecast", nodecast.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_show_copyright = False

myst_heading_anchors = 3
default_role = "py:obj"
autodoc_default_options = {"members": True}
autodoc_member_order = "groupwise"
autodoc_typehints = "none"  # the docstrings give the types in words
napoleon_google_docstring = False
napoleon_custom_sections = [("Attributes", "params_style")]
napoleon_use_param = napoleon_use_rtype = False


def _skip(app, what, name, member, skip, options):
    """Leave out the workings of the built-in methods, and the members that scikit-learn and NamedTuple generate."""
    module = str(getattr(getattr(member, "fget", member), "__module__", ""))
    if module.startswith("nodecast.methods") and not isinstance(member, type):
        return True
    return skip or name.endswith("_request") or (member.__doc__ or "").startswith("Alias for field")


def _untyped(app, what, name, member, options, lines):
    """Napoleon would take all before the first colon of a property's summary for its type."""
    if what in ("property", "attribute") and lines and lines[0]:
        lines[0] = f": {lines[0]}"


def setup(app):
    app.connect("autodoc-process-docstring", _untyped, priority=400)
    app.connect("autodoc-skip-member", _skip)
