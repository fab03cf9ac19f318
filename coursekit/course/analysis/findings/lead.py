"""Whether the predictors help, and how well the model predicts rows that it has not seen."""

import math
from collections.abc import Iterator

from coursekit.course.analysis.findings.finding import Finding, Level, figure, percent, span
from coursekit.course.analysis.results import Results

VERDICTS = {
    "help": "The predictors help",
    "borderline": "The evidence for the predictors is borderline",
    "not shown": "These data do not show that the predictors help",
}


def find(results: Results) -> Iterator[Finding]:
    is_binary, verdict = results["model"] == "logistic", results["verdict"]
    score, evidence = _ranking(results) if is_binary else _typical_error(results)
    level: Level = "problem" if verdict == "not shown" else "result"
    headline = f"{VERDICTS[verdict]}. {score}"
    yield Finding("baseline", level, headline, evidence, _advice(results))
    if is_binary and verdict != "not shown":
        yield _cutoff(results)


def _new_rows(results: Results) -> str:
    if results["groups"] is not None:
        return f"For a new {results['groups']}"
    return "For later rows" if results["in_order"] else "For new rows"


def _interval(score: dict[str, float], as_percent: bool = False) -> str:
    if math.isnan(score["low"]):
        return "(too few rows for an interval)"
    return f"(95% interval {span(score, as_percent)})"


def _typical_error(results: Results) -> tuple[str, str]:
    validation, scores = results["cross_validation"], results["scores"]
    is_share = results["model"] == "share"
    what = "the share of events" if is_share else results["response"]
    score = (
        f"{_new_rows(results)}, a prediction of {what} is off by {figure(validation['model'])} on "
        f"average {_interval(scores['mae'])}, against {figure(validation['baseline'])} with no "
        "predictors"
    )
    average = "the average so far" if results["in_order"] else "the average"
    gain, whose = validation["gain"], "the" if results["groups"] is None else "a group's"
    evidence = (
        f"With no predictors, every row is given {average}. The predictors "
        f"{'shorten' if gain['estimate'] >= 0 else 'lengthen'} {whose} average miss by "
        f"{figure(abs(gain['estimate']))}. The true saving is likely to lie between "
        f"{figure(gain['low'])} and {figure(gain['high'])}"
        f"{', where a minus sign means a loss' if gain['low'] < 0 else ''}."
    )
    if scores["rmse"]["estimate"] > 2 * scores["mae"]["estimate"]:
        evidence += " A few very large misses make up much of the average; most are far smaller."
    return score, evidence


def _ranking(results: Results) -> tuple[str, str]:
    validation, auc = results["cross_validation"], results["scores"]["auc"]
    score = (
        f"{_new_rows(results)}, the model tells an event from a non-event "
        f"{percent(auc['estimate'])} of the time {_interval(auc, True)}, where a coin would manage "
        "50%"
    )
    evidence = (
        f"An event is a row where {results['response']} is {_event(results)}. Take one event and "
        "one other row at random: the figure, called the AUC, is how often the event gets the "
        "higher probability. The probabilities themselves have an average squared error of "
        f"{figure(validation['model'])}, against {figure(validation['baseline'])} if every row is "
        "given the overall rate; lower is better."
    )
    return score, evidence


def _event(results: Results) -> str:
    return f"“{results['event']}”" if isinstance(results["event"], str) else str(results["event"])


def _advice(results: Results) -> str:
    validation = results["cross_validation"]
    if results["verdict"] == "help":
        return ""
    if not results.get("changes", {"related": True})["related"]:
        return "Any lead may be an accident of drifting series: see the finding on drift."
    if not validation["model"] < validation["baseline"]:
        return "Do not use this model to predict. Try other predictors, or fewer."
    advice = "The model is ahead, but by so little that it may be luck. More rows would tell."
    if any(test["adjusted"] < 0.05 for test in results["variables"].values()):
        advice += " A variable can be clearly linked to the response, yet too weakly to predict it."
    return advice


def _cutoff(results: Results) -> Finding:
    scores, counts, cutoff = results["scores"], results["confusion"], results["cutoff"]
    caught, spared = scores["recall"], scores["specificity"]
    alarms = {"low": 1 - spared["high"], "high": 1 - spared["low"]}
    events, others = counts["tp"] + counts["fn"], counts["fp"] + counts["tn"]
    headline = (
        f"Flagging each row whose probability is above {percent(cutoff['value'])} catches "
        f"{percent(caught['estimate'])} of the events ({span(caught, True)}), and wrongly flags "
        f"{percent(1 - spared['estimate'])} of the other rows ({span(alarms, True)})"
    )
    evidence = (
        f"Among the hidden rows it flagged {counts['tp']:,} of {events:,} events, and "
        f"{counts['fp']:,} of {others:,} others. So it was right "
        f"{percent(scores['accuracy']['estimate'])} of the time, where always giving the commoner "
        f"answer would be right {percent(max(events, others) / (events + others))} of the time."
    )
    aim = (
        "A cut-off of 50% treats a miss and a false alarm as equally bad."
        if cutoff["metric"] == "accuracy"
        else "One outcome is rare, so the cut-off is the overall rate of events. That gives up "
        "some right answers overall, to do about as well on the rare outcome as on the common one."
    )
    advice = f"{aim} If you know what each mistake costs, choose the cut-off from those costs."
    return Finding("cutoff", "result", headline, evidence, advice)
