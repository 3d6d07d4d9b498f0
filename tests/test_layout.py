"""What import-linter cannot hold."""

import graphlib

import grimp


def test_no_module_is_in_an_import_cycle():
    """Imports inside functions and for type checking count too."""
    graph = grimp.build_graph("gluecrawl", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports) > 100
