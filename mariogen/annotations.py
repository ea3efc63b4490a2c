"""Who is on screen in each frame: the name, box and behaviour of Mario and of every enemy."""

import numpy as np
import pyarrow as pa

from mariogen.records import BODY_SIZES, HEIGHT, WIDTH, Look, Pose, Scenes
from mariogen.vocabulary import ENEMIES, Form

HERO_NAME = "mario"
BOX = ("min_x", "min_y", "max_x", "max_y")
FORMS = {Look.SMALL_HERO: Form.SMALL, Look.SUPER_HERO: Form.SUPER, Look.FIRE_HERO: Form.FIRE}
NAMES = {**dict.fromkeys(FORMS, HERO_NAME), **{Look[enemy.name]: enemy.token for enemy in ENEMIES}}
BEHAVIOURS = [pose.name.lower() for pose in Pose if pose <= Pose.KNOCKED]

# These are indexed by a sprite's look.
_LOOKS = [None, *Look]
_SIZES = np.array([(0, 0), *(BODY_SIZES[look] for look in Look)], np.int16)
_NAMES = pa.array([NAMES.get(look) if look else None for look in _LOOKS])
_FORMS = pa.array([FORMS[look].token if look in FORMS else None for look in _LOOKS])


def characters(scenes: Scenes, begin: int, end: int, step: int) -> pa.Table:
    """A row for each frame and character. A box is the part of the body on screen, its maxima exclusive."""
    sampled = np.arange(begin, end, step)
    sprites, index = scenes.sprites_of(sampled)
    look, x, y = sprites["look"], sprites["x"], sprites["y"]
    width, height = _SIZES[look].T
    min_x, max_x = np.clip([x - width // 2, x + width // 2], 0, WIDTH)
    min_y, max_y = np.clip([y - height, y], 0, HEIGHT)
    shown = np.isin(look, list(NAMES)) & (min_x < max_x) & (min_y < max_y)
    return pa.table(
        {
            "frame": sampled[index[shown]],
            "object": sprites["object"][shown].astype(np.int32),
            "name": _NAMES.take(look[shown]),
            "behaviour": pa.array(BEHAVIOURS).take(sprites["pose"][shown]),
            "form": _FORMS.take(look[shown]),
            "min_x": min_x[shown],
            "min_y": min_y[shown],
            "max_x": max_x[shown],
            "max_y": max_y[shown],
        }
    )
