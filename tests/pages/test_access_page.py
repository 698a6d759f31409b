from cctk.services.study import access, studies
from cctk.services.workspace import accounts
from tests.browser.researcher import NAME, PASSWORD
from tests.factories import make_study


def submit(page, *values):
    for box, value in zip(page.text_input, values, strict=True):
        box.set_value(value)
    return next(b for b in page.button if b.label == "Make the account").click().run()


def test_the_first_account_is_made_once_the_passwords_match(workspace, open_page):
    page = submit(open_page("access"), NAME, PASSWORD, "something else")
    assert "differ" in page.error[0].value
    assert accounts.names(workspace) == []
    submit(page, NAME, PASSWORD, PASSWORD)
    assert accounts.names(workspace) == [NAME]
    assert not page.text_input


def test_opening_to_visitors_and_revoking_another_session(workspace, open_page):
    make_study(workspace)
    accounts.add(workspace, NAME, PASSWORD)
    mine, other = (accounts.sign_in(workspace, NAME, PASSWORD, "127.0.0.1") for _ in range(2))
    page = open_page("access", cookies={access.RESEARCHER_COOKIE: mine})
    page.toggle[0].set_value(True).run()
    assert access.is_open_to_visitors(studies.get(workspace, "study"))
    [revoke] = [button for button in page.button if button.label == "Revoke"]
    revoke.click().run()
    assert accounts.session_of(workspace, other) is None
    assert accounts.session_of(workspace, mine)


def test_removing_spares_a_new_account_with_the_name_that_was_drawn(workspace, open_page):
    def remove():
        next(button for button in page.button if button.label == "Remove for good").click().run()

    for name in (NAME, "zoe"):
        accounts.add(workspace, name, PASSWORD)
    mine = accounts.sign_in(workspace, NAME, PASSWORD, "127.0.0.1")
    page = open_page("access", cookies={access.RESEARCHER_COOKIE: mine})
    accounts.remove(workspace, "zoe")
    accounts.add(workspace, "zoe", PASSWORD)
    remove()
    assert "changed elsewhere" in page.error[0].value
    assert accounts.names(workspace) == [NAME, "zoe"]
    remove()
    assert accounts.names(workspace) == [NAME]


def test_a_page_run_without_the_gate_refuses(open_page):
    page = open_page("access", local=False)
    assert "for researchers" in page.error[0].value
    assert not page.text_input
