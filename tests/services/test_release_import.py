"""A release bundle imports as the study that it was made from."""

import zipfile

import pandas as pd
import pytest

from cctk.errors import InputError
from cctk.exports import writing
from cctk.services.study import dataset, export_tables, studies
from cctk.services.transfer import imports
from cctk.services.transfer.imports import ImportOptions
from tests import threads_corpus
from tests.factories import make_study
from tests.formats.tables import zipped


def two_arms(workspace, folder):
    return make_study(workspace, [[0, 0, 1], [2, 3, 2], []], [[2, 2, 0], [0, 1, 0], []])


def own_scheme_with_features(workspace, folder):
    scheme, ratings = threads_corpus.write_five_codes(folder)
    imports.import_files(workspace, "study", [ratings], ImportOptions(scheme=str(scheme)))
    return studies.find(workspace, "study")


@pytest.mark.parametrize("make", [two_arms, own_scheme_with_features])
def test_a_release_comes_back(workspace, tmp_path, make):
    study = make(workspace, tmp_path)
    writing.export(study, "release", tmp_path / "release.zip")
    imports.import_files(workspace, "copy", [tmp_path / "release.zip"])
    copy = studies.find(workspace, "copy")
    assert copy.scheme == study.scheme
    for table in (export_tables.labels, export_tables.ratings):
        before, after = (table(dataset.load(one)) for one in (study, copy))
        alike = [name for name in before if name != "annotator" and "source" not in name]
        pd.testing.assert_frame_equal(after[alike], before[alike])


def test_a_releases_scheme_is_checked(workspace, tmp_path):
    writing.export(two_arms(workspace, tmp_path), "release", tmp_path / "release.zip")
    with zipfile.ZipFile(tmp_path / "release.zip") as bundle:
        members = {name: bundle.read(name) for name in bundle.namelist()}
    members["scheme.json"] = members["scheme.json"].replace(b'"non_toxic"', b'"harmless"')
    with pytest.raises(InputError, match=r"changed\.zip/scheme\.json"):
        imports.import_files(workspace, "copy", [zipped(tmp_path / "changed.zip", members)])
