from masking.detectors.quick_pattern import QuickPattern


def test_layout_and_comments_are_no_part_of_the_pattern():
    pattern = QuickPattern(r"""
        # A comment, with [brackets].
        gate [ #] \d+ | 门 \ \# \d  # Another.
    """)
    assert pattern.starts("gate 12")
    assert pattern.starts("gate#12")
    assert pattern.starts("门 #1")
    assert not pattern.starts("gate12")


def test_a_match_further_on_occurs_but_does_not_start():
    pattern = QuickPattern(r"\d+$")
    assert pattern.occurs_in("密码12")
    assert not pattern.starts("密码12")
    assert not pattern.occurs_in("12密码")
