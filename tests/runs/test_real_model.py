import pytest

from tests.support.lab import Lab


@pytest.mark.local_model
def test_the_local_model_stores_rows_through_hermes(tmp_path):
    """The plumbing only: how often this model is right is not a test."""
    lab = Lab(tmp_path, parts=("lab.toml", "profile", "cases"))
    done = lab.finish(lab.start("run", "--out", "out"), seconds=900)
    assert done.code == 0
    assert "tiny local model" in done.err
    assert len(lab.trials()) == 5
    assert any(trial["transcript"]["turns"][0]["rows"]["transactions"] for trial in lab.trials())
