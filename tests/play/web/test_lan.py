from datetime import timedelta
from unittest import mock

import pytest

from dartlit.play.web import lan


@pytest.mark.parametrize(("days_left", "is_renewed"), [(0.5, True), (30, True), (400, False)])
def test_a_certificate_is_renewed_before_it_expires(tmp_path, days_left, is_renewed):
    with mock.patch.object(lan, "_local_address", return_value="127.0.0.1"):
        with mock.patch.object(lan, "_VALID", timedelta(days=days_left)):
            first = lan.open_lan(tmp_path)
        before = first.certificate.read_bytes()
        second = lan.open_lan(tmp_path)
    assert (second.certificate.read_bytes() != before, second.secret) == (is_renewed, first.secret)
