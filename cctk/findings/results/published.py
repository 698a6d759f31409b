"""ROC AUC as published in A. Xenos, Context-Aware Toxicity Detection (2020), on other data."""

MARK = "thesis, other data"
NOTE = (
    "The thesis's rows (Xenos, 2020) come from other comments and annotators, so they are not "
    "comparable with this study's."
)

BINARY_AUC = {
    "bilstm @N": (0.72, 0.44, 0.77),
    "bilstm @C": (0.65, 0.55, 0.67),
    "bert @N": (0.91, 0.36, 0.97),
    "bert @C": (0.86, 0.40, 0.92),
    "ca-sep-bert @N": (0.90, 0.38, 0.95),
    "ca-sep-bert @C": (0.82, 0.44, 0.87),
    "ca-conc-bert @N": (0.89, 0.43, 0.90),
    "ca-conc-bert @C": (0.84, 0.45, 0.87),
    "perspective": (0.94, 0.27, 0.99),
    "ca-conc-perspective": (0.90, 0.59, 0.94),
}
"""On all, switched and not-switched comments."""

MODELS = {name.split()[0] for name in BINARY_AUC}

BOTH_AUC = {
    "bilstm @C": (0.65, 0.725),
    "bert @C": (0.86, 0.872),
    "ca-sep-bert @C": (0.821, 0.835),
    "ca-conc-bert @C": (0.836, 0.791),
}
"""On all comments, trained on binary labels and on probability labels."""

PROBABILITY_AUC = {name: aucs[1:] for name, aucs in BOTH_AUC.items()}
