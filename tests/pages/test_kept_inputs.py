"""What was given to the Leaderboard and to Training outlasts a reload."""

from streamlit.testing.v1 import AppTest

from cctk.services.runs import runs
from tests.conftest import PAGE_SCRIPT
from tests.pages.test_model_actions import texts
from tests.pages.test_training import choose, findings, labelled
from tests.toy_comments import toy_study

GOLD = ("gold.csv", b"comment,toxicity_level\na,0\nb,2\nc,0\nd,3\n", "text/csv")


def submission(team):
    return [(f"{team}_run1.tsv", b"0\t0\n1\t2\n2\t0\n3\t3\n", "text/plain")]


def test_the_standings_outlast_a_reload_and_name_their_files(open_page):
    page = open_page("leaderboard")
    page.file_uploader[0].set_value(GOLD).run()
    page.file_uploader[1].set_value(submission("ana")).run()
    assert "ana has F1 1.000" in findings(page)

    page = open_page("leaderboard")
    assert "ana has F1 1.000" in findings(page)
    assert "gold.csv" in texts(page.caption)
    assert "ana_run1.tsv" in texts(page.caption)
    page.file_uploader[1].set_value(submission("bea")).run()
    assert "bea has F1 1.000" in findings(open_page("leaderboard"))

    labelled(page.button, "Clear").click().run()
    assert "has F1" not in findings(page)
    assert "has F1" not in findings(open_page("leaderboard"))


def test_chosen_models_and_options_outlast_a_reload(open_page, workspace):
    study = toy_study(workspace, 60)
    page = open_page("training")
    choose(page, "bert")
    labelled(page.number_input, "Folds").set_value(2).run()
    labelled(page.number_input, "Learning rate").set_value(0.01).run()
    labelled(page.checkbox, "Weigh").check().run()

    reloaded = AppTest.from_string(PAGE_SCRIPT.format(name="training"), default_timeout=120)
    reloaded.query_params = page.query_params
    rate = labelled(reloaded.run().number_input, "Learning rate")
    assert rate.value == 0.01
    assert not rate.proto.HasField("default"), "the box could not be emptied again"
    labelled(reloaded.button, "Start").click().run()
    [config] = [run.config for run in runs.all_runs(study)]
    assert (config.model, config.folds, config.learning_rate) == ("bert", 2, 0.01)
    assert config.class_weighting
