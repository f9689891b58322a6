import subprocess
import sys

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dataset import InputError, Labeller, label_page
from dataset.labelling.conditions import holds
from dataset.labelling.cues.registry import NAMES, cue, decoded, encoded
from dataset.labelling.descriptions import describe
from dataset.labelling.overrides import apply_overrides, parse_overrides
from dataset.labelling.weights import parse_rules
from dataset.roles import ROLES
from tests.support import ROOT

WEIGHTS = Labeller.load().weights
CUES = st.lists(st.sampled_from(NAMES), max_size=60).map(lambda names: cue(*names))


@given(st.lists(CUES, min_size=1, max_size=5))
def test_the_fast_verdict_is_the_plain_sum_of_votes(links):
    applied, verdicts = WEIGHTS.applied(links).T.tolist(), WEIGHTS.decide(links)
    for link, own, role in zip(links, applied, verdicts.role, strict=True):
        met = [rule for rule in WEIGHTS.rules.values() if holds(rule.condition, link)]
        assert own == [holds(rule.condition, link) for rule in WEIGHTS.rules.values()]
        votes = [0, sum(rule.suggestion for rule in met), sum(rule.action for rule in met)]
        assert votes[ROLES.index(role)] == pytest.approx(max(votes))


@given(CUES)
def test_stored_cues_read_back_only_under_their_own_catalogue(cues):
    assert decoded[encoded[cues]] == cues
    assert decoded["x" + encoded[cues][1:]] is None


def test_cue_bits_do_not_depend_on_what_was_imported():
    code = "from dataset.labelling.cues.registry import cue; print(cue('within:menu'))"
    alone = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, check=True)
    assert int(alone.stdout) == cue("within:menu")


def test_every_rule_has_a_plain_sentence():
    for name in {*WEIGHTS.rules, *NAMES}:
        sentence = describe(name)
        assert repr(name) not in sentence, name
        assert sentence.endswith(".") and "{" not in sentence and len(sentence.split()) >= 4  # noqa: PT018
    assert "'picks'" in describe("user:picks")
    assert "'mine'" in describe("mine")


def test_a_condition_may_name_an_earlier_rule():
    text = "rule,when,suggestion,action\na,url:query|url:slug & !text:none,0,0\nb,a & rel:ugc,1,0\n"
    condition = parse_rules(text, "")["b"].condition
    assert holds(condition, cue("url:slug", "rel:ugc"))
    assert not holds(condition, cue("url:slug", "rel:ugc", "text:none"))
    assert not holds(condition, cue("rel:ugc"))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a,url:qery,0,0", "'url:qery'"),
        ("url:slug,,x,0", "is not rule"),
        ("url:slug,,nan,0", "finite"),
    ],
)
def test_a_bad_weights_file_names_its_cause(row, cause):
    with pytest.raises(InputError, match=cause):
        parse_rules(f"rule,when,suggestion,action\n{row}\n", "weights.csv")


def test_rules_apply_to_stored_links_and_the_first_wins():
    links = pa.table(
        {
            "source": ["https://a.example/"] * 3,
            "target": ["https://a.example/1", "https://a.example/2", "https://a.example/2"],
            "text": ["One", "Two", "Two"],
            "slot": ["a.example p a", "a.example p a", None],
            "role": ["navigation"] * 3,
        }
    )
    text = (
        "[[rule]]\nrole='action'\ntext='one'\n[[rule]]\nrole='suggestion'\nslot='a.example p a'\n"
    )
    roles = apply_overrides(parse_overrides(text, ""), links)["role"].to_pylist()
    assert roles == ["action", "suggestion", "navigation"]
    with pytest.raises(InputError, match="needs the pages"):
        apply_overrides(parse_overrides("[[rule]]\nrole='action'\ncss='p'", ""), links)


def test_a_rule_that_only_allows_fetching_is_the_same_labeller(tmp_path):
    (rules := tmp_path / "rules.toml").write_text("[[rule]]\nfetch = true\nurl = '/apply'\n")
    own, built_in = Labeller.load(rules), Labeller.load()
    assert [pattern.pattern for pattern in own.fetch_patterns] == ["/apply"]
    assert (own.fingerprint, own.version) == (built_in.fingerprint, built_in.version)


@pytest.mark.parametrize(
    ("html", "command"),
    [
        ('<a href="/x/4">Delete</a>', True),
        ('<a href="/x/4" data-turbo-method="post">Rye</a>', True),
        ('<a href="/x/4" onclick="return confirm(1)">Rye</a>', True),
        ('<a class="btn" href="/give">Donate now</a>', False),
        ('<nav><a href="/rye">Rye</a></nav>', False),
    ],
)
def test_commands_are_told_from_invitations(html, command):
    assert label_page(html, "https://a.example/").command == [command]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    rules, weights = tmp_path / "rules.toml", tmp_path / "weights.csv"
    rules.write_text("[[rule]]\nrole = 'action'\ntext = 'süß'\n", encoding, newline="\r\n")
    weights.write_text("rule,when,suggestion,action\nurl:query,,9,0\n", encoding, newline="\r\n")
    page = Labeller.load(rules, weights).label(
        "<a href=/>Süß</a><a href=?a>b</a>", "https://a.example/"
    )
    assert page.role == ["action", "suggestion"]
