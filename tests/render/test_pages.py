import numpy as np
import pytest
from render.staging import jumble

from mariogen.errors import InputError
from mariogen.render import contact_sheet, draw, legend
from mariogen.render.pages import CAPTION, FRAME_GAP
from mariogen.vocabulary import BLOCKS, ENEMIES, ITEMS, Action, Form, Means, Place, Stage


def test_the_legend_labels_every_word_that_a_question_can_use():
    class Spy(dict):
        def get(self, token, default):
            return self.setdefault(token, default)

    labels = Spy(goomba="brown blob")
    assert legend(labels) != legend()
    words = [*ENEMIES, *ITEMS, *BLOCKS, *Action, *Form, *Means, *Place, *Stage]
    assert {word.token for word in words if word} - labels.keys() == {"kill"}  # shown by its means
    assert labels["red_para_koopa"] == "red para koopa"


def test_a_contact_sheet_holds_each_frame_whole_under_its_time():
    frames = draw(jumble(), 0, 5, half=True)
    sheet, retimed = (np.array(contact_sheet(frames, [0, 1, 2, 3, last], columns=3)) for last in (4, 9))
    top, left = 120 + FRAME_GAP + 2 * CAPTION, 160 + 2 * FRAME_GAP
    assert np.array_equal(sheet[top : top + 120, left : left + 160], frames[4])
    rows, columns = np.nonzero((sheet != retimed).any(axis=-1))
    assert top - CAPTION <= rows.min() <= rows.max() < top
    assert left <= columns.min() <= columns.max() < left + 160


def test_a_contact_sheet_needs_a_time_for_each_frame():
    with pytest.raises(InputError, match="one time for each"):
        contact_sheet(draw(jumble(), 0, 2), [0.0])
