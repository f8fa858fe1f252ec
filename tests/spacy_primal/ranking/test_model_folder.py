import json
import shutil

import pytest

from spacy_primal import PrimalError, Ranker
from spacy_primal.ranking.model_folder import BUNDLED, load_model, save_model


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUNDLED, tmp_path / "model")


def test_a_saved_model_is_the_same_model(ranker, tmp_path):
    save_model(ranker.model, tmp_path / "copy", "card")
    assert load_model(tmp_path / "copy").fingerprint == ranker.fingerprint


def test_saving_again_keeps_the_users_own_files(ranker, folder):
    (folder / "notes.txt").write_text("mine")
    save_model(ranker.model, folder, "new card")
    assert ((folder / "notes.txt").read_text(), (folder / "README.md").read_text()) == ("mine", "new card")


def test_a_missing_or_foreign_folder_is_refused(ranker, tmp_path):
    with pytest.raises(PrimalError, match="no model at"):
        Ranker.load(tmp_path / "absent")
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(PrimalError, match="not a spacy-primal model"):
        Ranker.load(tmp_path)
    with pytest.raises(PrimalError, match="not a model folder"):
        save_model(ranker.model, tmp_path, "")


def test_a_newer_format_asks_for_an_upgrade(folder):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"format_version": 99}))
    with pytest.raises(PrimalError, match=r"(?s)version 99.*Upgrade"):
        Ranker.load(folder)


@pytest.mark.parametrize("name", ["model.safetensors", "pieces.safetensors", "units.txt"])
def test_a_truncated_file_is_reported_as_damage(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:1000])
    with pytest.raises(PrimalError, match="damaged"):
        Ranker.load(folder)


def test_the_package_data_stays_under_40_mb():
    assert sum(file.stat().st_size for file in BUNDLED.parent.rglob("*") if file.is_file()) < 40_000_000
