"""The marking page: one file that shows answers one at a time, and needs no server or network."""

import base64
import hashlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from markupsafe import Markup

from pcalab_instructor.pages import html, prose, similarity
from pcalab_instructor.pages.thumbnails import thumbnail
from pcalab_instructor.pages.work import Output, Work, WorkCell
from pcalab_instructor.records import guides
from pcalab_instructor.records.guides import Guide
from pcalab_instructor.records.ledger import Key, Ledger
from pcalab_instructor.records.marks import Wait
from pcalab_instructor.records.marks_file import FORMAT
from pcalab_instructor.records.rubrics import Verdict
from pcalab_instructor.records.standings import Question, Standing

FIGURE, PASTED = (900, 520), (1400, 1400)  # the most pixels of each kind of picture
MOST_FIGURES, MOST_OUTPUTS, LONGEST_OUTPUT = 3, 6, 2_000  # beside one answer


class MarkingPages:
    """Every answer that a person has marked or must mark, made ready once for all the markers."""

    def __init__(self, ledger: Ledger, found: list[Standing]) -> None:
        self._ledger, self._standings = ledger, {each.student: each for each in found}
        lab, views, texts = ledger.lab, {}, {}
        facts = {name: guides.function(lab, x, "facts") for name, x in ledger.guides.items()}
        self.unreadable: set[Key] = set()  # The answer may be in a file that the page cannot show.
        with ThreadPoolExecutor() as pool:  # Pillow releases the interpreter's lock.
            for key, question in ledger.answers.items():
                if question.waits or question.details or (question.manual and question.by_hand):
                    view = self._view(key, facts.get(question.name))
                    views[key] = pool.submit(_smaller_view, view)
                    texts[key] = " ".join(cell.source for cell in view["cells"])
                    if not view["cells"]:
                        self.unreadable.add(key)
        self._views = {key: view.result() for key, view in views.items()}
        self.keys = [
            key
            for name in ledger.rubrics
            for key in similarity.like_together({k: x for k, x in texts.items() if k[0] == name})
        ]

    def page(self, marker: str, keys: list[Key]) -> bytes:
        script = (html.TEMPLATES / "marking.js").read_text(encoding="utf-8")
        names = dict.fromkeys(name for name, _ in keys)
        questions = [self._question([key for key in keys if key[0] == name]) for name in names]
        return html.render(
            "marking.html",
            data={
                "format": FORMAT,
                "lab": self._ledger.lab.name,
                "ledger": self._ledger.id,
                "marker": marker,
                "questions": questions,
            },
            views=[self._views[key] for key in keys],
            script=Markup(script),
            digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )

    def _view(self, key: Key, facts: Callable[[Work], str] | None) -> dict[str, Any]:
        question, standing = self._ledger.answers[key], self._standings[key[1]]
        lab, guide = self._ledger.lab, self._ledger.guides.get(question.name, Guide())
        work = Work.load(lab, standing.student)
        cells = [work.notebooks[question.notebook][n] for n in question.cells]
        # A result that release 0.1.0 stored does not say which cells are the answer.
        cells = [c for c in cells if c.own] or work.under(question.name) + work.under("")
        evidence = _evidence(work, guide, cells) if question.manual else _errors(work, cells)
        return {
            "question": question,
            "cause": standing.cause,
            "elsewhere": question.manual
            and question.name not in (lab.key(question.notebook, cell.name) for cell in cells),
            "cells": cells,
            "evidence": evidence,
            "facts": _facts(facts, work) if cells else "",
        }

    def _question(self, keys: list[Key]) -> dict[str, Any]:
        question, rubric = self._ledger.answers[keys[0]], self._ledger.rubrics[keys[0][0]]
        guide = self._ledger.guides.get(question.name, Guide())
        notes = {item.name: prose.lesson(item.notes) for item in guide.items}
        items = [
            {
                "name": name,
                "points": points,
                "notes": notes.get(name, ""),
                "imported": rubric.changes.get(name, {}).get("imported", {}),
            }
            for name, points in rubric.weights.items()
        ]
        several = len(self._ledger.lab.sources) > 1
        return {
            "name": question.name,
            "title": f"{question.notebook}: " * several + question.title,
            "points": question.points,
            "advice": prose.lesson(guide.advice),
            "asked": prose.lesson(guide.question),
            "items": items,
            "answers": [*map(self._answer, keys)],
        }

    def _answer(self, key: Key) -> dict[str, Any]:
        question, opinions = self._ledger.answers[key], self._ledger.opinions(key)
        start = Verdict.of(question) or Verdict(comment=question.comment.strip())
        offers = {f"{each.marker}’s mark": each.verdict for each in opinions if question.waits}
        if len(offers) < len(opinions) and question.waits:  # Two people marked under one name.
            offers = {f"{x.marker}’s mark ({n})": x.verdict for n, x in enumerate(opinions, 1)}
        return {
            "student": key[1],
            "name": self._standings[key[1]].name,
            "work": question.work,
            "start": {**start.to_json(), "done": question.by_hand},
            "seen": {
                "marks": [each.verdict.to_json() for each in opinions],
                "comment": start.comment,
            },
            "offers": [[why, x.to_json()] for why, x in (offers or _offer(question)).items()],
            "imported": self._ledger.imported(key),
        }


def _offer(question: Question) -> dict[str, Verdict]:
    """The mark that waits to be accepted, if there is one."""
    if question.suggested is None:
        return {}
    whose = "the grader’s" if question.waits is Wait.HELD else "the earlier"
    return {f"Keep {whose} mark": Verdict(typed=question.suggested, comment=question.comment)}


def _errors(work: Work, shown: list[WorkCell]) -> list[Output]:
    """What stopped an answer in code may be an error in another cell."""
    outputs = [output for cell in work.own if cell not in shown for output in cell.outputs]
    return [output for output in outputs if output.kind == "error"][:MOST_OUTPUTS]


def _evidence(work: Work, guide: Guide, shown: list[WorkCell]) -> list[Output]:
    """The outputs of the cells that the guide names, or else the last figures and own outputs."""
    named = [cell for name in guide.evidence for cell in work.cells if cell.name == name]
    outputs = [(c, x) for c in named or work.cells if c not in shown for x in c.outputs]
    figures = [x for _, x in outputs if x.kind == "picture"]
    texts = [x for cell, x in outputs if x.kind != "picture" and (named or cell.own)]
    return figures[-MOST_FIGURES:] + texts[-MOST_OUTPUTS:]


def _facts(facts: Callable[[Work], str] | None, work: Work) -> Markup:
    """The guide's code may quote the student, so its text is rendered as a student's is."""
    try:
        return prose.answer(facts(work)) if facts else Markup()
    except Exception as error:
        return Markup("<p>The guide could not work this out: {}</p>").format(repr(error))


def _smaller_view(view: dict[str, Any]) -> dict[str, Any]:
    cells, evidence = map(_smaller, view["cells"]), map(_smaller_output, view["evidence"])
    return {**view, "cells": [*cells], "evidence": [*evidence]}


def _smaller(cell: WorkCell) -> WorkCell:
    pictures = {name: thumbnail(address, PASTED) for name, address in cell.pictures.items()}
    return replace(cell, pictures=pictures, outputs=[*map(_smaller_output, cell.outputs)])


def _smaller_output(output: Output) -> Output:
    if output.kind == "picture":
        return Output("picture", thumbnail(output.content, FIGURE))
    cut = "\n[The rest is in the student’s feedback.]" * (len(output.content) > LONGEST_OUTPUT)
    return Output(output.kind, output.content[:LONGEST_OUTPUT].rstrip() + cut)
