"""Every command, by the stage of a study that needs it, as `cctk --help` lists them."""

from typing import NamedTuple


class Command(NamedTuple):
    name: str
    module: str
    """The module of `cctk.cli` whose `app` holds it."""
    summary: str


STAGES = {
    "Start": (
        Command("serve", "serve", "Start the app."),
        Command("doctor", "doctor", "Check that this machine's devices can train models."),
        Command("sample", "study", "Make the sample study, with simulated ratings."),
        Command("download-cat", "study", "Download the public CAT data."),
        Command("import", "imports", "Import comments, ratings or labels."),
        Command("imports", "imports", "List a study's imports, or undo one."),
    ),
    "Collect ratings": (
        Command("plan", "plan", "Print how many people and comments a study needs, and its cost."),
        Command("setup", "setup", "Print or change how a study is annotated."),
        Command("checks", "setup", "List, add or remove gold and qualification checks."),
        Command("card-strings", "setup", "Reword the card, or add a language."),
        Command("invite", "invite", "Make invite links."),
        Command("links", "invite", "List invite links, or revoke some."),
        Command("monitor", "monitor", "Print how far the rating is, and each person's work."),
        Command("annotator", "monitor", "Exclude, include or erase an annotator."),
        Command("prolific", "monitor", "Print the Prolific ids to approve."),
    ),
    "Analyse the ratings": (
        Command("agreement", "analysis", "Print how far annotators agree."),
        Command("adjudicate", "adjudicate", "List disagreements, or settle one."),
        Command("switches", "analysis", "Print whether context changed labels and scores."),
        Command("tag", "analysis", "Say why a comment's label switched."),
    ),
    "Train and compare models": (
        Command("train", "train", "Train and evaluate models."),
        Command("runs", "runs", "Retry, cancel, probe, combine, import or delete runs."),
        Command("results", "results", "Print each run's metrics."),
        Command("compare", "results", "Print the difference between two runs."),
        Command("inspect", "results", "Print a run's errors, calibration and slices."),
        Command("hardest", "results", "Write the comments that most runs get wrong."),
        Command("audit", "scoring", "Test a saved model on HateCheck."),
        Command("llm", "llm", "Let a language model rate, and compare it with people."),
        Command("evaluate", "scoring", "Rank a shared task's submissions."),
    ),
    "Use a model": (
        Command("score", "scoring", "Print the probability that a comment is toxic."),
        Command("score-file", "scoring", "Do the same for each row of a file."),
        Command("needs-context", "train", "Rank comments by how much context may matter."),
        Command("write-submission", "scoring", "Label a file for a shared task."),
        Command("api", "scoring_api", "Serve a run to clients of the Perspective API."),
    ),
    "Share": (
        Command("report", "analysis", "Write the findings and methods as one HTML file."),
        Command("paper", "paper", "Write them as a LaTeX paper, with a manifest."),
        Command("rebuild", "paper", "Check a paper's numbers against its data."),
        Command("export", "study", "Write a table, an archive or a bundle to publish."),
        Command("model-card", "scoring", "Print a saved model's card."),
        Command("export-model", "scoring", "Write a saved model as a folder."),
        Command("visitors", "workspace", "Open a study to a read-only audience."),
    ),
    "Look after the workspace": (
        Command("studies", "study", "List the studies."),
        Command("copy", "study", "Make a new study from an existing one."),
        Command("delete", "study", "Delete a study."),
        Command("account", "workspace", "Manage researchers' accounts."),
        Command("backup", "workspace", "Save the database and the saved models."),
        Command("restore", "workspace", "Replace the workspace's data with a backup's."),
    ),
}
COMMANDS = {command.name: command for stage in STAGES.values() for command in stage}
