import base64
import html
import re

import imageio.v3 as iio
import pytest
from commands import run
from folders import contents, play, rows

from mariogen.cli.demo import _make_data, demo


def test_the_demo_ends_with_a_page_of_playable_clips_and_results(tmp_path, capsys):
    path = tmp_path / "data"
    demo(hours=0.3, minutes=0.25, data=path)
    page = (path / "demo.html").read_text()
    assert (path / "demo.html").as_uri() in capsys.readouterr().out

    known = {(item["question"], item["answer"], item["end"] - item["begin"]) for item in rows(path, "qa/*")}
    examples = re.findall(r'(?s)video/mp4;base64,([^"]+)".*?<p>(.*?)<br><b>(.*?)</b>', page)
    assert len(examples) == 18
    for video, question, answer in examples:
        frames = len(iio.imread(base64.b64decode(video), plugin="pyav"))
        assert (html.unescape(question), answer, frames) in known
    assert re.findall(r"<tr><td>(\w+)</td><td>(\d)</td>", page) == [
        (m, c) for m in ("ours", "Q") for c in "123"
    ]
    assert (path / re.search(r'href="(runs/[^"]+)"', page)[1]).is_file()
    on_ht = re.findall(r"<tr><td>ours</td>(?:<td>[^<]*</td>){3}<td>([^<]*)</td>", page)
    assert re.findall(r"[\d.]+%", re.search("<h1>(.*)</h1>", page)[1]) == [on_ht[0], on_ht[2]]


@pytest.mark.parametrize("own", ["play", "page", "changed demo", "failed demo"])
def test_the_demo_leaves_a_users_folder_alone(tmp_path, own):
    if own == "page":
        (tmp_path / "demo.html").write_text("mine")
    else:
        if own == "changed demo":
            _make_data(tmp_path, 0.1)
        if own == "failed demo":
            assert run("demo --hours 0", tmp_path).status == 2
        play(tmp_path, overwrite=True)
    before = contents(tmp_path)
    status, _, err = run("demo --hours 0.2 --minutes 0.1", tmp_path)
    assert (status, contents(tmp_path)) == (2, before) and "your own work" in err


def test_the_demo_goes_on_in_its_own_folder_with_questions_of_all_its_play(tmp_path):
    _make_data(tmp_path, 0.1)
    fewer = len(rows(tmp_path, "qa/NT"))
    _make_data(tmp_path, 0.2)
    assert len(rows(tmp_path, "qa/NT")) > fewer
