"""The registry of subsets. It imports none until one is wanted, so that `--help` is quick."""

from importlib import import_module
from typing import TYPE_CHECKING

from mariogen.errors import InputError

if TYPE_CHECKING:
    from mariogen.pipeline.subsets.base import Subset
    from mariogen.qa.settings import BuildSettings
    from mariogen.qa.text.wording import Wording
    from mariogen.schema.domain import Domain

# Each subset's class, in the order in which a set lists them.
BUNDLED = {
    "NT": "temporal.NoTemporal",
    "ET": "temporal.EasyTemporal",
    "HT": "temporal.HardTemporal",
    "PAIRS": "pairs.builder.PairsSubset",
    "CAUSAL": "causal.CausalSubset",
    "YESNO": "causal.YesNoSubset",
    "STORY": "causal.StorySubset",
    "STORYBOARD": "storyboard.builder.StoryboardSubset",
    "ORDER": "order.OrderSubset",
}
MARIOQA = ("NT", "ET", "HT")  # the paper's, which are built by default


def subset_named(name: str, domain: "Domain", settings: "BuildSettings") -> "Subset":
    """A bundled subset, or one that the settings define."""
    if name not in (known := [*BUNDLED, *settings.new_subsets]) and name not in settings.subsets:
        raise InputError(
            f"Unknown subset {name!r}. Choose from {', '.join(known)}, or define it in a --config file."
        )
    module, _, kind = BUNDLED.get(name, "custom.CustomSubset").rpartition(".")
    subset: Subset = getattr(import_module(f"{__name__}.{module}"), kind)(name, domain, settings)
    return subset


def check_settings(domain: "Domain", settings: "BuildSettings") -> None:
    """Refuse what the domain or a subset can't do."""
    settings.hold_outs.patterns(domain)
    for name in settings.subsets:
        try:
            subset_named(name, domain, settings).check()
        except ValueError as error:
            raise InputError(f"subsets.{name}: {error}") from error


def checked_wording(domain: "Domain", settings: "BuildSettings") -> "Wording":
    """Checked and, unless it is all as bundled, proofread. The tests proofread what is bundled."""
    from mariogen.qa.text.wording import Wording

    check_settings(domain, settings)
    wording = Wording(domain, settings)
    if settings.templates or settings.hold_outs.wordings or settings.new_subsets:
        proofread_all(wording)
    return wording


def proofread_all(wording: "Wording") -> None:
    from mariogen.qa.text.proofreading import proofread

    names = [*BUNDLED, *wording.settings.new_subsets]
    subsets = [subset_named(name, wording.domain, wording.settings) for name in names]
    programs = ((subset.name, program) for subset in subsets for program in subset.examples())
    proofread(wording, programs, [section for subset in subsets for section in subset.sections])
    for subset in subsets:
        subset.proofread(wording)
