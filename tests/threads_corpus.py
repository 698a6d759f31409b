"""A few invented comments in the layout of the DETOXIS corpus, and a third scheme."""

import csv

from cctk.schemes.scheme import load_scheme

FEATURES = load_scheme("detoxis").feature_names

# topic, id, reply_to, comment, features, toxicity, level
ROWS = [
    ("bus", "0_003", "0_002", "Claro, tú lo sabes todo, genio.", "sarcasm target_person", 1, 1),
    ("bus", "0_001", "0_001", "El billete sube otra vez.", "", 0, 0),
    ("bus", "0_002", "0_001", "Sube porque el gasóleo cuesta más.", "argumentation", 0, 0),
    ("bus", "0_004", "0_003", "Cállate ya, imbécil.", "insult target_person", 1, 2),
    ("bus", "0_005", "0_004", "Ojalá te atropelle, idiota.", "insult aggressiveness", 1, 3),
    ("bus", "0_006", "0_006", "¿Alguien sabe el horario, por favor?", "", 0, 0),
    ("park", "1_001", "1_001", "Los ciclistas son todos unos brutos.", "stereotype insult", 0, 2),
    ("park", "1_002", "1_001", "Un carril aparte lo arreglaría.", "constructiveness", 0, 0),
]

FIVE_CODES = """
name = "tonalité"
question = "Quel est le ton ?"
label_rule = "median"
codes = [
  { code = -2, name = "chaleureux", definition = "Amical.", meaning = "non_toxic" },
  { code = -1, name = "poli", definition = "Correct.", meaning = "non_toxic" },
  { code = 1, name = "sec", definition = "Froid, sans attaque.", meaning = "non_toxic" },
  { code = 10, name = "blessant", definition = "Attaque.", meaning = "toxic" },
  { code = 20, name = "haineux <b>", definition = "Appelle à la haine.", meaning = "toxic" },
]
features = [
  { name = "ironie", definition = "Dit le contraire." },
  { name = "*grossièreté*", definition = "Jure." },
]
"""


def write(path, labelled=True):
    """The row `1_001` says that it is not toxic, against its level."""
    header = ["topic", "thread_id", "comment_id", "reply_to", "comment_level", "comment"]
    rows = [header + [*FEATURES, "toxicity", "toxicity_level"] * labelled]
    for topic, own, parent, text, features, toxicity, level in ROWS:
        marks = [int(name in features.split()) for name in FEATURES]
        place = [topic, "0_000", own, parent, 1 if own == parent else 2, text]
        rows.append(place + [*marks, toxicity, level] * labelled)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def write_five_codes(folder):
    """The scheme's file, and three people's ratings of a thread of four comments under it."""
    scheme, ratings = folder / "ton.toml", folder / "ton.csv"
    scheme.write_text(FIVE_CODES, encoding="utf-8")
    said = {
        "a": [(-2, 0, 0), (-2, 0, 0), (-2, 0, 0)],
        "b": [(1, 1, 0), (1, 1, 0), (10, 0, 0)],
        "c": [(10, 1, 1), (20, 1, 1), (20, 0, 1)],
        "d": [(-1, 1, 0), (-1, 0, 0), (-1, 0, 0)],
    }
    lines = ["id,reply_to,text,arm,annotator,level,ironie,*grossièreté*"]
    for (own, answers), parent in zip(said.items(), ["", *said], strict=False):
        for name, answer in zip(("Zoé", "Léa", "Noé"), answers, strict=True):
            lines.append(
                ",".join([own, parent, f"texte {own}", "context", name, *map(str, answer)])
            )
    ratings.write_text("\n".join(lines), encoding="utf-8")
    return scheme, ratings
