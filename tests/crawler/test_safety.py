import pytest

from crawler.walk.safety import changes_state, is_plain_address

HOME = "https://example.org/"


@pytest.mark.parametrize(
    "path",
    [
        "log-out",
        "account/LogOff",
        "ucp.php?mode=logout&sid=1",
        "index.php?title=Special:UserLogout",
        "posts/5/delete",
        "deletePost.php?id=5",
        "q/5/vote_up",
        "shop?add-to-cart=9",
        "cart/add/9",
        "page?_wpnonce=abc",
        "%6cogout",
        "wiki/Special:UserLogout",
        "docs/5/delete",
        "cart/change?line=1&quantity=0",
        "cart?add=5",
        "wishlist/add/5",
        "vote_for_post?id=1",
        "index.php?route=account/logout",
        "delete-account",
        "item/5/delete_confirm",
        "posts/7/like",
        "blog/logout",
        "help/logout-all",
        "help/logout-problems?confirm=1",
        "user_logout_confirm",
    ],
)
def test_urls_that_may_change_state(path):
    assert changes_state(HOME + path)
    assert changes_state(HOME + path, cited=True)


@pytest.mark.parametrize(
    "path",
    [
        "questions/5/how-to-delete-a-branch",
        "docs/sql-delete.html",
        "search?q=logout",
        "about",
        "help/logout-problems/",
        "how-to-log-out",
        "blog/add-to-cart-buttons",
        "wiki/Vote",
        "wiki/Del_Monte",
        "docs/git-checkout",
        "docs/payments/checkout/quickstart",
        "questions/tagged/delete-file",
        "2020/05/remove-duplicates/",
        "products/trash-cans",
        "buy/houses/london",
        "blog/why-we-vote-on-tuesdays",
    ],
)
def test_pages_that_only_speak_of_it(path):
    assert not changes_state(HOME + path)


@pytest.mark.parametrize("path", ["sign-out-securely/", "docs/auth/logout.html"])
def test_a_doubtful_name_passes_only_where_a_writer_cites_it(path):
    assert changes_state(HOME + path)
    assert not changes_state(HOME + path, cited=True)


@pytest.mark.parametrize(
    ("plain", "paths"),
    [
        (True, ["docs/", "get-a-quote/", "donate", "3.11/tutorial/", "docs/add-a-page", "signup"]),
        (
            False,
            ["donate?amount=5", "posts/5/form", "order-17", "edit", "cancel-plan", "t/9f3ab2c4"],
        ),
    ],
)
def test_plain_addresses(plain, paths):
    assert [is_plain_address(HOME + path) for path in paths] == [plain] * len(paths)


@pytest.mark.parametrize("piece", ["1_", "a-", "a/", "del/", "a=b&", "log_", "cart/"])
def test_a_very_long_url_is_judged_at_once(piece):
    """This would take hours if the checks were quadratic."""
    for start in ("compare?ids=", "compare/"):
        changes_state(HOME + start + piece * 60_000)
        assert changes_state(HOME + start + piece * 60_000 + "/logout?&do=logout")
