import shutil

import numpy as np
import pyarrow.parquet as pq
import pytest
from PIL import Image
from typer.testing import CliRunner

import mariogen
from mariogen.cli import app, learning
from mariogen.errors import InputError
from mariogen.evaluation.sampling import select
from mariogen.learn.answering import Answerer
from mariogen.learn.runs import Job
from mariogen.learn.settings import TrainSettings
from mariogen.learn.study import train
from mariogen.learn.video import read_video
from mariogen.render.videos import gif, mp4

SENTENCE_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def item(few_questions):
    return mariogen.load(few_questions).questions("HT", "test")[0]


@pytest.fixture(scope="module")
def frames(few_questions, item):
    return mariogen.load(few_questions).clip(item)


def write_mp4(path, frames):
    path.write_bytes(mp4(frames))


def write_gif(path, frames):
    path.write_bytes(gif(frames))


def write_small_gif(path, frames):
    """At another size and rate: 160×120, and every 6th frame."""
    first, *rest = (Image.fromarray(frame).reduce(2) for frame in frames[::6])
    first.save(path, save_all=True, append_images=rest, duration=250)


@pytest.mark.parametrize("model", ["ours", "Q", "ST", "GC", "ours-one-frame"])
def test_a_bare_array_and_a_string_give_the_saved_predictions(run, few_questions, tmp_path, model):
    answer = Answerer(shutil.copytree(run.path, tmp_path / "far-from-its-data"), model)
    saved = pq.read_table(run.predictions(Job(model, 3, 0))).to_pydict()
    predicted, data = dict(zip(saved["id"], saved["prediction"], strict=True)), mariogen.load(few_questions)
    for item in select(data, "HT", "test", fps=6)[:6]:
        assert answer(data.clip(item, half=True), item.question).value == predicted[item.id]


def test_unseen_words_are_named_and_answered_all_the_same(run, frames):
    answerer = Answerer(run.path, case=1)
    answer = answerer(frames, "What did Mario kill after the zeppelin?")
    assert answer.value in answerer.vocabulary.answers
    assert {"after", "zeppelin"} <= set(answer.unknown_words)
    assert "mario" not in answer.unknown_words


def test_what_cannot_be_answered_is_refused(run, frames):
    with pytest.raises(InputError, match="uint8"):
        Answerer(run.path)(frames / 255, "Who?")
    with pytest.raises(InputError, match="no words"):
        Answerer(run.path)(frames, "?")
    with pytest.raises(InputError, match="no trained ours-case2"):
        Answerer(run.path, case=2)


@pytest.mark.parametrize(
    ("name", "write"), [("a.mp4", write_mp4), ("a.gif", write_gif), ("b.gif", write_small_gif)]
)
def test_ask_answers_on_a_video_file(run, few_questions, item, frames, tmp_path, name, write):
    write(tmp_path / name, frames)
    read, drawn = read_video(tmp_path / name), mariogen.load(few_questions).clip(item, half=True)
    assert read.shape == drawn.shape
    assert np.abs(read[::6].astype(int) - drawn[::6]).mean() < 4
    result = CliRunner().invoke(
        app, ["ask", "all", str(tmp_path / name), item.question, "--data", str(few_questions)]
    )
    assert result.exit_code == 0
    assert result.stdout.strip().replace(" ", "_") == Answerer(run.path)(read, item.question).value


def test_files_that_are_no_clips_are_refused(frames, tmp_path):
    (tmp_path / "text.mp4").write_text("not a video")
    Image.fromarray(frames[0]).save(tmp_path / "still.gif")
    write_mp4(tmp_path / "square.mp4", frames[:4, :, :240].copy())
    for name, cause in {
        "text.mp4": "read",
        "still.gif": "still",
        "square.mp4": "4:3",
        "none": "no file",
    }.items():
        with pytest.raises(InputError, match=cause):
            read_video(tmp_path / name)


def test_without_torch_the_extra_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(learning, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="`train` extra"):
        learning.train(data=tmp_path)


def test_a_pretrained_sentence_encoder_reads_the_questions(path, frames):
    pytest.importorskip("sentence_transformers")
    settings = TrainSettings(models="ours", cases="1,3", steps=2, encoder_steps=2, reader=SENTENCE_ENCODER)
    answerer = Answerer(train(path, settings))
    assert (answerer.vocabulary.words, answerer.vocabulary.sentence_width) == ([], 384)
    one, other = (answerer(frames, question) for question in ("Who was stomped?", "How many zeppelins flew?"))
    assert one.confidence != other.confidence
    assert not other.unknown_words
