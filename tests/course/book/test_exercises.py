"""A real master, as a page of the toy course's site."""

import shutil

from playwright.sync_api import expect

from coursekit.course.cli import main
from coursekit.course.exercises.master import read


def test_an_exercise_has_its_page_and_a_quiz_that_marks_itself(course, page, pytestconfig):
    (course / "solutions").mkdir()
    source = pytestconfig.rootpath / "solutions/07-bootstrap.md"
    master = read(shutil.copyfile(source, course / "solutions/02-tables.md"))
    assert main(["build", "--only", "site"]) == 0
    page.goto((course / "build/site/02-tables.html").as_uri())
    page.get_by_role("link", name="Exercise and quiz").click()
    expect(page.locator("article")).to_contain_text(master.problems[0].title)
    assert "rng.choice(values, size" not in page.content()
    expect(page.locator("figure img")).to_have_count(sum(bool(q.figure) for q in master.quiz))
    options = iter(page.locator(".option").all())
    for question in master.quiz:
        for letter, option in zip(question.options, options, strict=False):
            expect(option.locator("p")).to_be_hidden()
            option.locator("summary").click()
            expect(option.locator("p")).to_contain_text("✓" if letter == question.right else "✗")
