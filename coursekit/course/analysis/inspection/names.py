"""What a column's name suggests. A name only nominates a column: its values have the last word."""

import re

SUBJECT = "id subject subj patient participant respondent person individual pid uid ident cluster"
TIME = "date datetime timestamp year yr quarter month week day hour minute time t period wave visit"
PLACE = "site centre center clinic hospital school class family household firm store plot batch"
BIRTH = "birth birthday birthdate birthyear born dob yob"
COUNT = "count counts n num number cases claims incidents visits accidents deaths"
FOLLOW_UP = "time futime followup stop"
STATUS = "status event death dead died censored cens"


def suggests(name: str, vocabulary: str) -> bool:
    """
    >>> suggests("patientID", SUBJECT), suggests("Visit date", TIME), suggests("acid", SUBJECT)
    (True, True, False)
    """
    return not set(_words(name)).isdisjoint(vocabulary.split())


def names_a_subject(name: str) -> bool:
    """
    >>> [names_a_subject(name) for name in ("store_id", "Patient no.", "subjectid", "patient_age")]
    [True, True, True, False]
    """
    words = [word for word in _words(name) if word not in ("no", "nr", "number", "code", "name")]
    return "id" in words or (len(words) == 1 and words[0].removesuffix("id") in SUBJECT.split())


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
