"""No data goes to a provider that nobody approved, and nobody is left guessing why requests fail."""

from rules.inventory import providers
from rules.inventory.gaps import GapKind, open_gaps
from rules.inventory.models import EntryPoint
from rules.inventory.snapshot import adopt_first_providers, install_defaults
from rules.releases.serving import serving
from tests.rules.inventory.helpers import approve_all, edit, make_live, make_ready, point, publish, sign_off


def notices():
    return " ".join(providers.notices(serving().entry_points))


def install_afresh():
    EntryPoint.objects.all().delete()
    install_defaults()


def test_a_fresh_install_uses_the_providers_that_it_starts_with(configure):
    configure(us="us.example", cn="cn.example")
    install_afresh()
    publish()
    assert serving().entry_points["default"].providers == ("cn", "us")
    assert notices() == ""


def test_an_install_migrated_before_it_was_configured_takes_its_first_providers_only(configure):
    configure(default="")
    install_afresh()
    assert adopt_first_providers() == {}
    configure(cn="cn.example")
    assert adopt_first_providers()["default"].providers == ("cn",)
    configure(cn="cn.example", us="us.example")
    assert (adopt_first_providers(), point().providers) == ({}, ["cn"])


def test_a_provider_added_later_waits_for_a_second_person(configure):
    configure(default="first.example", us="us.example")
    install_defaults()
    assert adopt_first_providers() == {}
    edit({"providers": ["default", "us"]})
    edit({"providers": ["default", "us"]}, "new")
    publish()
    assert [policy.providers for policy in serving().entry_points.values()] == [("default",)] * 2
    assert "get no traffic: us" in notices()
    approve_all()
    publish()
    assert serving().entry_points["default"].allows_provider("us")
    assert notices() == ""


def test_a_new_entry_point_narrows_freely_among_the_providers_in_use(configure):
    configure(cn="cn.example", us="us.example")
    make_live({"providers": ["cn", "us"]})
    assert edit({"providers": ["cn"]}, "china").proposed == []
    assert point("china").providers == ["cn"]


def test_an_operator_who_renames_the_only_provider_is_told_why_requests_fail(configure):
    configure(cn="cn.example", us="us.example")
    assert "entry point default fails: it may only use default, and UPSTREAMS holds cn, us" in notices()
    assert "cn (cn.example), us (us.example)" in gap(GapKind.NO_PROVIDER)


def gap(kind):
    return " ".join(each.text for each in open_gaps() if each.kind == kind)


def test_a_sign_off_records_hosts_and_goes_stale_when_one_changes(configure):
    configure(default="first.example")
    make_ready()
    assert sign_off().providers == {"default": "first.example"}
    configure(default="first.example", us="us.example")
    assert open_gaps() == []
    configure(default="second.example")
    assert "default (second.example)" in gap(GapKind.STALE)


def test_a_policy_that_the_settings_cannot_serve_is_a_contradiction(settings):
    settings.ALLOWED_MODELS = [*settings.ALLOWED_MODELS, "elsewhere"]
    make_live({"providers": ["default", "gone"], "allowed_models": ["elsewhere"]})
    assert "gone, which UPSTREAMS" in gap(GapKind.CONTRADICTORY)
    assert "elsewhere, which none of its providers" in gap(GapKind.CONTRADICTORY)
