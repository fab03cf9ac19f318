"""What each topic means to someone who has not taken the course, and where it is taught."""

from typing import NamedTuple


class Topic(NamedTuple):
    chapter: str
    section: str
    meaning: str


LINEAR, LOGISTIC, VARIANTS = "01-linear-diagnostics", "02-logistic-diagnostics", "05-cv-variants"

# From the most important to the least.
TOPICS = {
    "baseline": Topic(
        "04-k-fold",
        "Every row takes a turn",
        "A model always looks good on the rows that it was fitted to. So part of the table was "
        "hidden, the model was fitted to the rest, and it predicted the hidden part, many times. "
        "This is called cross-validation. A 95% interval is the range in which the true figure is "
        "likely to lie, given so many rows.",
    ),
    "drift": Topic(
        VARIANTS,
        "Never train on the future",
        "Two series that drift, such as prices and population, often rise or fall together by "
        "accident. If one really bears on the other, their changes from one time to the next go "
        "together too.",
    ),
    "follow-up": Topic(
        VARIANTS,
        "A model that is too good",
        "When people are followed until an event, some leave the study first. Their time is only a "
        "lower limit, and their event may yet have come. This is called censoring, and an ordinary "
        "regression does not allow for it.",
    ),
    "separation": Topic(
        "12-shrinkage",
        "A finite answer under separation",
        "If the outcome is always the same for some values of a predictor, the best-fitting effect "
        "of that predictor is infinitely large. This is called separation.",
    ),
    "exact fit": Topic(
        "03-splitting",
        "Leakage",
        "Real measurements never fit a formula exactly. A perfect fit means that the answer is "
        "among the predictors, or that there are as many coefficients as rows.",
    ),
    "scale": Topic(
        LINEAR,
        "A better theory",
        "A linear model pays most attention to the largest values. When values differ by factors "
        "of a hundred or more, it is usually better to predict their logarithm, so that being off "
        "by 10% counts the same for small and large.",
    ),
    "calibration": Topic(
        LOGISTIC,
        "Does 30% mean 30%?",
        "Of the rows that are given a probability of 30%, about 30% should turn out to be events. "
        "Probabilities that keep this promise are called calibrated.",
    ),
    "log-odds": Topic(
        LOGISTIC,
        "Does 30% mean 30%?",
        "The model assumes that the probability follows an S-shaped curve as a predictor grows. If "
        "the true shape is another, it is too high in some ranges and too low in others.",
    ),
    "linearity": Topic(
        LINEAR,
        "What the residuals saw",
        "A row's error, or residual, is its true value less its prediction. If the model has the "
        "right shape, errors scatter around zero for low and high predictions alike.",
    ),
    "groups": Topic(
        VARIANTS,
        "Keep each group whole",
        "Rows from one person or place resemble each other. Taken as independent, they make a "
        "model seem more accurate, and its effects more certain, than they are.",
    ),
    "time": Topic(
        VARIANTS,
        "Never train on the future",
        "Rows that are close in time resemble each other. If they were shuffled, the model would "
        "be filling gaps between days that it has seen, which is far easier than a forecast.",
    ),
    "cutoff": Topic(
        "06-cutoffs",
        "Put a price on each mistake",
        "The model gives each row a probability. To get a yes or a no, a row is flagged when that "
        "is above a cut-off. A lower cut-off catches more events and raises more false alarms.",
    ),
    "variables": Topic(
        "07-bootstrap",
        "Mending the interval",
        "Each variable is judged with the others held fixed. The more variables are tried, the "
        "likelier one is to look good by luck, so the bar for “clear” rises with their number. A "
        "link does not show that one thing causes the other.",
    ),
    "counts": Topic(
        "14-pipelines",
        "Counts",
        "A count cannot be negative, and large counts vary more than small ones. A straight line "
        "ignores both facts. In a count model (Poisson regression), each predictor multiplies the "
        "expected count.",
    ),
    "sample size": Topic(
        LOGISTIC,
        "Were 189 births enough?",
        "A yes-or-no model learns mostly from the rarer outcome. With under about ten such rows "
        "for each coefficient, it fits their accidents and overstates its effects.",
    ),
    "reading": Topic(
        "",  # This is about files, which no chapter teaches.
        "",
        "Files often hold lines that are not data, such as totals, and labels that are spelt in "
        "two ways. Everything else rests on these being read as you meant them.",
    ),
    "missing values": Topic(
        "14-pipelines",
        "Missing values",
        "A row with a gap in a column that is used cannot be fitted, and is left out. If gaps are "
        "commoner in one kind of row, such as the sickest patients, the rest mislead.",
    ),
    "overlooked": Topic(
        LINEAR,
        "Which cars are steering the fit?",
        "If a model's errors depend on a column that it was not given, that column knows something "
        "that the model does not. Its absence can also distort the effects of the others.",
    ),
    "unused": Topic(
        "03-splitting",
        "Leakage",
        "A name, a serial number or a date tells the model which row it is looking at. It can "
        "memorise that, but learns nothing that holds for a new row.",
    ),
    "rare levels": Topic(
        "14-pipelines",
        "Labels with many levels",
        "A model cannot predict for a label that it has never seen. A label in very few rows would "
        "often be hidden whole during testing.",
    ),
    "influence": Topic(
        LINEAR,
        "Which cars are steering the fit?",
        "A row with unusual predictors and an unexpected response can pull the whole model towards "
        "itself. Cook's distance measures that pull: over 0.5 is notable, and over 1 is large.",
    ),
    "zeros": Topic(
        "14-pipelines",
        "Counts",
        "Some rows may have had no chance of any event, as a non-smoker has of smoking a "
        "cigarette. That gives more zeros than a count model expects.",
    ),
    "variance": Topic(
        LINEAR,
        "When the spread stays uneven",
        "The report gives one typical error for all rows. If errors are larger for some kinds of "
        "row, that figure is too hopeful for those and too gloomy for the rest.",
    ),
    "outliers": Topic(
        LINEAR,
        "Which cars are steering the fit?",
        "Some row is always the furthest from its prediction. It is called an outlier only if it "
        "is further than the worst of so many rows should be.",
    ),
    "normality": Topic(
        LINEAR,
        "The last assumption",
        "The usual formula for the range of a single prediction assumes that errors follow a bell "
        "curve: as often too high as too low, and seldom very large.",
    ),
    "leverage": Topic(
        LINEAR,
        "Which cars are steering the fit?",
        "If only one row has some combination of predictors, the model fits that row exactly, "
        "whatever its response. Nothing is left to check it against.",
    ),
    "aliasing": Topic(
        LINEAR,
        "A better theory",
        "If one predictor can be worked out from others, as a total can from its parts, the data "
        "cannot say which of them deserves the credit.",
    ),
    "collinearity": Topic(
        LINEAR,
        "A better theory",
        "When predictors rise and fall together, it is hard to tell which of them matters. Their "
        "separate effects become uncertain, though predictions suffer little.",
    ),
}
