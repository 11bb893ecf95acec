from graphlib import TopologicalSorter

import grimp


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions count. `lint-imports` misses a circle through an `__init__.py`."""
    graph = grimp.build_graph("eba", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    TopologicalSorter(imports).prepare()  # A CycleError names the circle.
