import base64
import html
import io
import re

import av
from folders import copy_of, rows

from mariogen.cli.demo import demo


def test_the_demo_ends_with_a_page_of_playable_clips_and_results(folder, tmp_path, capsys):
    path = copy_of(folder, tmp_path)
    demo(hours=0.3, minutes=0.25, data=path)
    page = (path / "demo.html").read_text()
    assert (path / "demo.html").as_uri() in capsys.readouterr().out

    known = {(item["question"], item["answer"], item["end"] - item["begin"]) for item in rows(path, "qa/*")}
    examples = re.findall(r'(?s)video/mp4;base64,([^"]+)".*?<p>(.*?)<br><b>(.*?)</b>', page)
    assert len(examples) == 18
    for video, question, answer in examples:
        frames = len(list(av.open(io.BytesIO(base64.b64decode(video))).decode(video=0)))
        assert (html.unescape(question), answer, frames) in known
    assert re.findall(r"<tr><td>(\w+)</td><td>(\d)</td>", page) == [
        (m, c) for m in ("ours", "Q") for c in "123"
    ]
    assert (path / re.search(r'href="(runs/[^"]+)"', page)[1]).is_file()
