import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tideover.setup.document import Document
from tideover.setup.jsonc import Malformed

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)

trivia = st.sampled_from(["", "", " ", "\n  ", "\r\n\t", " \n\n", " // a, } note \n", "/* ] */", "\n/* a\n b */ "])
scalars = st.sampled_from(["30.0", "1e3", "-0", "true", "null", r'"\u00e9\/"', '"é // x"', r'"C:\\x"', r'"\ud83d"'])


@st.composite
def containers(draw, brackets, values):
    items = draw(st.lists(values, max_size=3))
    if brackets == "{}":
        items = [f'"k{index}"{draw(trivia)}:{draw(trivia)}{item}' for index, item in enumerate(items)]
    inner = ",".join(draw(trivia) + item + draw(trivia) for item in items)
    trailing_comma = draw(st.sampled_from(["", "", ","])) if items else ""
    return brackets[0] + inner + trailing_comma + draw(trivia) + brackets[1]


values = st.recursive(scalars, lambda inner: containers("{}", inner) | containers("[]", inner), max_leaves=6)
texts = st.tuples(st.sampled_from(["", "\ufeff"]), trivia, containers("{}", values) | st.just(""), trivia).map("".join)


def routes_to(kind, value, route=()):
    if isinstance(value, kind):
        yield route
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from routes_to(kind, inner, (*route, key))


@seeded
@given(texts, st.data())
def test_a_nested_member_comes_out_as_it_went_in(text, data):
    original = Document(text, trailing_commas=True)
    route = (*data.draw(st.sampled_from(list(routes_to(dict, original.get(()) or {})))), "new", "deeper")
    edited = original.set(route, {"a": [1]})
    assert edited.get(route) == {"a": [1]}
    assert edited.remove(route, original).text == text


@seeded
@given(texts, st.data())
def test_an_element_comes_out_as_it_went_in(text, data):
    original = Document(text, trailing_commas=True)
    route = data.draw(st.sampled_from([("hooks", "Stop"), *routes_to(list, original.get(()))]))
    elements = original.get(route) or []
    edited = original.append(route, {"command": "ours"})
    assert edited.get(route) == [*elements, {"command": "ours"}]
    assert edited.remove((*route, len(elements)), original).text == text


@seeded
@given(texts, st.data())
def test_removing_any_member_keeps_the_others(text, data):
    document = Document(text, trailing_commas=True).set(("last",), 1)
    members = document.get(())
    key = data.draw(st.sampled_from(list(members)))
    assert document.remove((key,), document).get(()) == {name: members[name] for name in members if name != key}


@seeded
@given(st.text(alphabet='{}[]",:0123-.e \n\\utrue', max_size=12))
def test_accepts_what_json_accepts_and_nothing_else(fragment):
    text = f'{{"a": {fragment}}}'
    try:
        expected = json.loads(text)
    except ValueError:
        with pytest.raises(Malformed):
            Document(text)
    else:
        assert Document(text).get(()) == expected


def test_an_addition_follows_the_files_style():
    text = '{\r\n\t"a": 1 // why\r\n}\r\n'
    expected = '{\r\n\t"a": 1, // why\r\n\t"b": {\r\n\t\t"c": 2\r\n\t}\r\n}\r\n'
    assert Document(text).set(("b", "c"), 2).text == expected


def test_the_users_later_element_survives_removal():
    original = Document("{}")
    edited = original.append(("hooks", "Stop"), "ours").append(("hooks", "Stop"), "theirs")
    assert edited.remove(("hooks", "Stop", 0), original).get(()) == {"hooks": {"Stop": ["theirs"]}}


def test_restore_brings_back_the_original_spelling():
    original = Document(r'{"a": "caf\u00E9 \/"}')
    assert original.set(("a",), "other").restore(("a",), "café /", original).text == original.text


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{\n"a": 1,\n}', "line 2: a comma before }"),
        ('{\n"a": 1\n"b": 2}', "line 3: expected a comma"),
        ("{'a': 1}", "line 1: expected a key"),
        ('{"a": 1} /* open', "line 1: expected the end"),
        ('{"a": "C:\\Users"}', "is not valid JSON"),
        ("[]", "expected an object"),
        ('{"a": ' + "[" * 5000, "nested more than"),
    ],
)
def test_bad_text_is_named(text, complaint):
    with pytest.raises(Malformed, match=complaint):
        Document(text)


def test_a_value_of_the_wrong_kind_is_not_overwritten():
    with pytest.raises(Malformed, match="line 2: expected hooks to be an object"):
        Document('{\n"hooks": []}').append(("hooks", "Stop"), 1)
