import subprocess
import sys

import pytest
import torch
from pydantic import ValidationError
from torch.nn import functional

import mariogen
from mariogen.learn.answering import Answerer
from mariogen.learn.data.batches import DrawnClips
from mariogen.learn.encoder.network import CHANNELS, SALIENT
from mariogen.learn.models import baselines
from mariogen.learn.models.network import BODIES, Network
from mariogen.learn.models.reasoner import Reasoner
from mariogen.learn.models.registry import MODELS, Model, View
from mariogen.learn.models.text import Vocabulary
from mariogen.learn.runs import Run
from mariogen.learn.settings import GRU, TrainSettings
from mariogen.learn.study import train
from mariogen.learn.training.fitting import Budget, Fitting
from mariogen.learn.training.jobs import optimiser_for
from mariogen.learn.training.optimiser import OptimiserSettings

VOCABULARY = Vocabulary(GRU, ["how", "many", "who"], 0, ["0", "1", "goomba"])


def test_names_are_read_in_any_case_and_order():
    settings = TrainSettings(models="q, st,OURS", cases="3,1")
    assert (settings.models, settings.cases) == (("ours", "Q", "ST"), (1, 3))
    assert TrainSettings(models="all").models == tuple(MODELS)


@pytest.mark.parametrize(
    "given",
    [{"models": "BERT"}, {"cases": "4"}, {"cases": []}, {"minutes": 0}, {"size": "paper"}, {"name": "../up"}],
)
def test_bad_settings_are_refused(given):
    with pytest.raises(ValidationError):
        TrainSettings(**given)


@pytest.mark.parametrize("model", list(MODELS)[:8])
def test_only_ours_and_gc_can_tell_a_clip_from_its_reverse(model):
    torch.manual_seed(0)
    network, question = Network(model, "labelled", "small", VOCABULARY), VOCABULARY.encode(["how many?"])
    features = torch.zeros(1, 18, SALIENT + 1, CHANNELS, dtype=torch.uint8)
    features[:, :5] = torch.randint(256, features[:, :5].shape)
    forwards, backwards = (network(video, question).logits for video in (features, features.flip(1)))
    assert torch.allclose(forwards, backwards, atol=1e-5) == (model not in ("ours", "GC"))


def test_a_question_reads_the_same_beside_a_longer_one():
    reader = Network("Q", "labelled", "small", VOCABULARY).reader
    alone, padded = (reader(VOCABULARY.encode(texts))[0] for texts in (["who?"], ["who?", "how many, many"]))
    assert torch.allclose(alone, padded, atol=1e-5)


def test_ours_learns_to_count_on_one_side_of_a_reference(tmp_path):
    torch.manual_seed(0)
    shape = BODIES["labelled", "small"][1]
    head, sides = Reasoner(shape, 9), torch.randn(2, shape.width).relu()

    def puzzles():
        step, reference, after = torch.arange(9), torch.randint(9, (64, 1)), torch.randint(2, (64, 1))
        evidence = torch.stack([step == reference, (torch.rand(64, 9) < 0.4) & (step != reference)], -1)
        cells = functional.pad(evidence[:, :, None].float(), (0, shape.channels - 2))
        return (
            head(cells, sides[after[:, 0]]),
            (evidence[..., 1] & ((step > reference) == after)).sum(1),
            evidence,
        )

    def losses(start):
        while True:
            output, count, evidence = puzzles()
            yield functional.cross_entropy(output.logits, count) + output.evidence_loss(evidence)

    Fitting(head, OptimiserSettings(0, 64, 1e-2, 0.02), losses, None, tmp_path / "progress").run(
        Budget(300), lambda _: None
    )
    output, count, _ = puzzles()
    assert (output.logits.argmax(1) == count).float().mean() > 0.9


def test_the_network_of_the_papers_size_takes_real_steps(few_questions, examples, tmp_path):
    torch.manual_seed(0)
    network = Network("ST", "paper", "paper", VOCABULARY)
    clip = examples.clips[0]._replace(end=examples.clips[0].begin + 16)  # a short one, to keep the test quick
    frames = DrawnClips(mariogen.load(few_questions), View.STEPS)([clip])
    assert network.backbone(frames).shape == (1, 1, 7 * 10, 512)

    def loss():
        return functional.cross_entropy(
            network(frames, VOCABULARY.encode(["who?"])).logits, torch.tensor([2])
        )

    first_layer, before = network.backbone[0].weight.clone(), (network.eval(), loss().item())[1]
    optimiser = optimiser_for(TrainSettings(protocol="paper", size="paper"), 1000)
    Fitting(network, optimiser, lambda _: iter(loss, None), None, tmp_path / "progress").run(
        Budget(2), lambda _: None
    )
    assert loss().item() < before
    assert not torch.equal(network.backbone[0].weight, first_layer)


def test_a_new_model_is_its_head_and_an_entry_in_the_registry(path, monkeypatch):
    class Brightest(baselines.Fusing):
        def pool(self, cells, question):
            return cells.amax((1, 2)), None

    monkeypatch.setattr(baselines, "Brightest", Brightest, raising=False)
    monkeypatch.setitem(MODELS, "MP", Model("baselines:Brightest", "#123456", "a model with max pooling"))
    run = Run.open(train(path, TrainSettings(models="mp", cases=1, steps=1, encoder_steps=2, device="cpu")))
    page = run.report.read_text(encoding="utf-8")
    assert "#123456" in page and "<dt>MP</dt><dd>A model with max pooling.</dd>" in page
    assert Answerer(run.path).job.model == "MP"


def test_help_lists_every_model_and_imports_no_torch():
    script = "import sys; sys.modules['torch'] = None; from mariogen.cli import main; main()"
    shown = subprocess.check_output([sys.executable, "-c", script, "train", "--help"], text=True)
    assert ",".join(MODELS) in "".join(shown.split())


def test_each_model_has_a_colour_of_its_own():
    assert len({model.colour for model in MODELS.values()}) == len(MODELS)
