"""Write what this release stores, as fixtures that every later release must open.

    python -m tests.releases.freeze

Run it once for a release whose database, archive or saved models change. Never edit its output.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import cctk
from cctk.models.config import RunConfig
from cctk.services.annotation import invites, languages
from cctk.services.llm import annotators as language_models
from cctk.services.runs import combining, runs
from cctk.services.scoring import saved_models
from cctk.services.study import dataset, questionnaire, setup, studies, tags
from cctk.services.workspace import accounts
from cctk.services.workspace.workspace import open_workspace
from tests.browser.researcher import NAME, PASSWORD
from tests.crowd import Person
from tests.factories import make_study
from tests.toy_comments import TINY_BERT, toy_study, trained

STUDY = "study"
BLOCKS = "blocks"
"""A second study, since 0.3.0: counterbalanced, Spanish, with a question and a language model."""
TAUGHT = "taught"
"""A third, since 0.4.0: a run that also learned from the first study, combined with another."""
COMMENT = {"texts": ["thanks idiot"], "parents": ["you stupid moron"]}


def facts(study):
    """What a researcher would miss if it were lost."""
    data = dataset.load(study)
    labels = data.labels.set_index(data.texts["comment_id"]).fillna(-1)
    [run] = runs.all_runs(study)
    return {
        "texts": data.texts.sort_values("comment_id").to_numpy().tolist(),
        "labels": labels.sort_index().filter(regex="^(ratings|score|label)_").to_numpy().tolist(),
        "annotators": sorted(data.annotators["name"]),
        "cap": setup.of(study).cap,
        "tags": tags.of(study)["tag"].tolist(),
        "predictions": runs.predictions(run)["prediction"].round(5).tolist(),
        "score": round(saved_models.of(run).predict_here(*COMMENT.values())[0], 4),
    }


def block_facts(study):
    data = dataset.load(study)
    answers = language_models.answers(language_models.get(study, "stand-in"))
    return {
        "design": setup.of(study).design,
        "card_language": languages.choice_in(study.settings).language,
        "people": data.annotators[["name", "arm", "blocks"]].to_numpy().tolist(),
        "codes": data.all_ratings[["arm", "code"]].to_numpy().tolist(),
        "questions": [question.text for question in questionnaire.asked(study)],
        "ages": questionnaire.attributes(study)["age"].tolist(),
        "model_labelled": answers[["arm", "code"]].to_numpy().tolist(),
    }


def taught_facts(study):
    return [
        {
            "model": run.config.model,
            "lessons": [lesson.comments for lesson in run.lessons],
            "predictions": runs.predictions(run)["prediction"].round(5).tolist(),
            "score": round(saved_models.of(run).predict_here(["an idiot"], [""])[0], 3),
        }
        for run in runs.all_runs(study)
    ]


LATER = {BLOCKS: block_facts, TAUGHT: taught_facts}


def taught_study(workspace):
    texts = [f"{word} {n}" for n in range(15) for word in ("idiot", "thanks")]
    study = make_study(workspace, context=[[2], [0]] * 15, name=TAUGHT, texts=texts)
    taught = RunConfig("embed", folds=1, encoder=TINY_BERT, also_learn=(STUDY,))
    combining.combine(trained(study, taught, RunConfig("bow", folds=1)))


def blocked_study(workspace):
    study = make_study(workspace, name=BLOCKS, texts=[f"comentario {n}" for n in range(8)])
    study = languages.choose(setup.change(study, design="counterbalanced"), "es")
    age = questionnaire.Question("age", "¿Cuántos años tienes?", "number")
    questionnaire.save(study, [age])
    link = invites.open_link(study).path
    for code in range(3):
        person = Person(workspace, link).join()
        person.send(questionnaire={age.seal: 30 + code})
        person.finish(code) if code else person.rate_block(code)
    answers = workspace.home / "answers.csv"
    first = dataset.load(study).texts["comment_id"].iloc[0]
    answers.write_text(f"comment_id,arm,code\n{first},no_context,0\n{first},context,2\n")
    return answers


def freeze(folder):
    workspace = open_workspace()
    accounts.add(workspace, NAME, PASSWORD)
    study = setup.change(toy_study(workspace, 40, STUDY, unrated=2), cap=3)
    Person(workspace, invites.open_link(study).path).join().finish(code=3)
    trained(study, RunConfig("ca-tfidf", folds=1))
    answers = blocked_study(workspace)
    taught_study(workspace)
    folder.mkdir()
    for command in (
        ["tag", STUDY, "c5", "sarcasm"],
        ["llm", "import", BLOCKS, str(answers), "--name", "stand-in"],
        *(["export", name, "archive", "--out", str(folder / f"{name}.zip")] for name in LATER),
        ["backup", str(folder / "backup.zip")],
        ["export", STUDY, "archive", "--out", str(folder / "archive.zip")],
    ):
        subprocess.run([sys.executable, "-m", "cctk", *command], check=True)
    for name, read in {STUDY: facts, **LATER}.items():
        file = folder / f"{name if name in LATER else 'facts'}.json"
        file.write_text(json.dumps(read(studies.get(workspace, name))) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["CCTK_HOME"] = home
        freeze(Path(__file__).with_name(cctk.__version__))
