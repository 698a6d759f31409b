from cctk.services.study import dataset, studies
from cctk.services.transfer import imports
from cctk.services.transfer.imports import ImportOptions
from tests import threads_corpus


def test_a_new_level_keeps_the_recorded_features(workspace, cli, tmp_path):
    scheme, ratings = threads_corpus.write_five_codes(tmp_path)
    imports.import_files(workspace, "ton", [ratings], ImportOptions(scheme=str(scheme)))
    cli("adjudicate", "ton", "b", "--level", 20, "--features", "ironie")
    assert "so its label is toxic" in cli("adjudicate", "ton", "b", "--level", 10).err
    [recorded] = dataset.load(studies.get(workspace, "ton")).given.to_dict("records")
    assert (recorded["level"], len(recorded["features"])) == (10, 1)
