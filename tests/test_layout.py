"""What import-linter cannot hold."""

import graphlib
import subprocess
import sys

import grimp


def test_no_module_is_in_an_import_cycle():
    """Imports inside functions and for type checking count too."""
    graph = grimp.build_graph("gluecrawl", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports) > 100


def test_the_spider_leaves_aiohttp_to_its_thread():
    """If both threads imported it, they could deadlock."""
    graph = grimp.build_graph("gluecrawl", include_external_packages=True, cache_dir=None)
    code = "import sys, gluecrawl.spiders.gluecrawl; print(*sys.modules)"
    imported = set(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split())
    assert "aiohttp" in imported
    assert not imported & {
        name for used in ("aiohttp", "yarl") for name in graph.find_modules_that_directly_import(used)
    }
