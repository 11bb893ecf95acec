from eba.runs.folder import RunFolder
from eba.runs.runner import score_again


def test_scoring_again_mends_a_changed_receipt_leaves_the_others_and_draws_no_page(run_folder):
    folder = RunFolder(run_folder)
    changed, kept, *_ = sorted(folder.receipts.iterdir())
    original, written = changed.read_text(), kept.stat()
    changed.write_text(original.replace('"format": 1', '"format": 2'))
    folder.page.unlink()
    assert score_again(folder).complete
    assert changed.read_text() == original
    assert (kept.stat().st_ino, kept.stat().st_mtime_ns) == (written.st_ino, written.st_mtime_ns)
    assert not folder.page.exists()
