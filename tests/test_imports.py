"""No file imports itself through others, not even inside a function or for type checking."""

from graphlib import TopologicalSorter

import grimp


def test_no_import_cycle_between_files():
    graph = grimp.build_graph("nodecast", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "nodecast.api.picture" in imports["nodecast.api.result"]  # an import inside a function is seen
    TopologicalSorter(imports).prepare()  # raises CycleError, which lists the cycle
