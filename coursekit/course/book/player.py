"""Sliders that work with no Python: static/player.js shows frames that were drawn in the build."""

import re
from html import escape
from typing import Any

PLAYER = re.compile(r'(?s)<form class="player".*?</form>')
STAGE_END = "<!-- The sliders change nothing below this. -->"


def player_html(sliders: list[dict[str, Any]], frames: list[str]) -> str:
    """The sliders, and each frame in a template, whose picture is not fetched until it is used."""
    controls = "".join(map(_slider, sliders))
    templates = "".join(f"<template>{frame}</template>" for frame in frames)
    return f'<form class="player" autocomplete="off">{controls}{templates}</form>'


def _slider(slider: dict[str, Any]) -> str:
    labels, start = [*map(escape, slider["labels"])], slider["start"]
    return (
        f"<label><span>{escape(slider['name'].replace('_', ' '))}</span>"
        f'<input type="range" max="{len(labels) - 1}" value="{start}" '
        f'data-labels="{"&#10;".join(labels)}" aria-valuetext="{labels[start]}">'
        f'<span aria-hidden="true">{labels[start]}</span></label>'
    )
