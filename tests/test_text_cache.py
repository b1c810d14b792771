from tutor.drawing.caching import MAX_BYTES_EACH, text_cache


def test_a_few_long_texts_fill_it():
    typeset = []

    @text_cache
    def first_letter(source):
        typeset.append(source[0])
        return source[0]

    long = MAX_BYTES_EACH // 2 - 1000
    for source in ("a", "a", "b" * long, "a", "c" * long, "d" * long, "e" * long, "a"):
        assert first_letter(source) == source[0]
    assert typeset == ["a", "b", "c", "d", "e", "a"]
