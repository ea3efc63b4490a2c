import pytest

from mariogen.errors import InputError
from mariogen.pipeline.config import Config
from mariogen.pipeline.subsets import checked_wording
from mariogen.platformer import PLATFORMER
from mariogen.qa.programs.tree import Program, Selection
from mariogen.qa.text.templates import bundled_files
from mariogen.schema.domain import Pattern


def checked(folder, name, text):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(text.encode())
    return checked_wording(PLATFORMER, Config(None).build_settings(folder))


def assert_names_the_line(folder, name, text, line, fault):
    with pytest.raises(InputError, match=fault) as error:
        checked(folder, name, text)
    assert f"{folder / name}, line {text.splitlines().index(line) + 1}" in str(error.value)


@pytest.mark.parametrize(
    ("name", "title", "line", "fault"),
    [
        ("jump", "count", "How many jumps {{ when", "end of template"),
        ("jump", "count", "Jumps {# {{ when }}?", "comment"),
        ("jump", "count", "Jumps {{ when if hero else wen }}?", "'wen' is undefined"),
        ("jump", "count", "How many jumps?", "would mean both"),
        ("jump", "count", "How many {{ it }} {{ when }}?", "no words"),
        ("jump", "count", "{{ hero.upper }} {{ when }}?", "no words"),
        ("jump", "count", "{{ hero.__class__ }} {{ when }}?", "unsafe"),
        ("jump", "count", "{% for a in names %}{% endfor %}", "For isn't allowed"),
        ("jump", "count", "{{ 'a' * 9999999999 }}", "Mul isn't allowed"),
        ("jump", "count", "{{ 9 ** 99999999 }}", "Pow isn't allowed"),
        ("jump", "count", "{{ hero.center(9999999999) }}", "Call isn't allowed"),
        ("jump", "count", "{{ hero | center(9999999999) }}", "'center' isn't allowed"),
        ("jump", "count", "{{ names }}", "limit of 2,000"),
        ("jump", "cuont", "Jumps {{ when }}?", r"section \[cuont\]"),
        ("kick", "happened", "{{ hero }} jumped", "would mean both"),
        ("shared", "before", "after  {{ happened }}", "would mean both"),
        ("explanation", "conclusion", "So {{ anser }}.", "anser"),
        ("explanation", "too soon", "{{ happened }}!", "section"),
        ("chains", "between", "after {{ happened }}", "would mean both"),
        ("chains", "find nth", "Event {{ numbr }}.", "numbr"),
        ("storyboard", "last", "The end", "must say"),
        ("prompt", "open", "{{ qestion }}", "qestion"),
    ],
)
def test_a_fault_names_the_user_s_file_and_line(tmp_path, name, title, line, fault):
    text = f"{bundled_files()[f'{name}.jinja']}\n[{title}]\n{line}\n"
    assert_names_the_line(tmp_path, f"{name}.jinja", text, line, fault)


def test_two_causes_with_one_answer_are_told_with_the_line(tmp_path):
    text = bundled_files()["answers.jinja"].replace("he jumped from {{ where.a }}\n", "he jumped\n")
    assert_names_the_line(tmp_path, "answers.jinja", text, "he jumped", "would mean both")


@pytest.mark.parametrize(
    ("new", "fault"),
    [
        ('plant = "Goomba"', "goomba and plant are both called"),
        ('plant = "enemy"', "enemy and plant are both called"),
        ('plant = { name = "a", plural = "pits" }', "plant and pit are both called"),
        ('plant = ""', "names.plant"),
        ('plnat = "plant"', "plnat is no word of the game"),
    ],
)
def test_a_bad_name_is_told_with_its_file_and_key(tmp_path, new, fault):
    name = "lexicons/mario.toml"
    with pytest.raises(InputError, match=f"{tmp_path / name}: {fault}"):
        checked(tmp_path, name, bundled_files()[name].replace('plant = "plant"', new))


def test_a_template_may_be_saved_on_windows(tmp_path):
    text = bundled_files()["kick.jinja"] + "\n[Count]\nKicks{% if when %}, {{ when }}{% endif %}, André?\n"
    wording = checked(tmp_path / "mes modèles", "Kick.JINJA", "\ufeff" + text.replace("\n", " \r\n\r\n"))
    assert wording.question(Program("count", Selection(Pattern("kick"))), 0) == "Kicks, André?"
