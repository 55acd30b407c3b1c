"""The main games in Firefox. To start it is the dear part, so they are one test."""

from tests.harness import PASSWORD
from tests.outside import program
from tests.web.firefox import running_firefox
from tests.web.network import Network


async def test_against_a_bot_a_person_in_crazyhouse_and_through_a_restart(house, tmp_path):
    async with (
        Network(house) as network,
        running_firefox(program("firefox-esr"), tmp_path / "profile") as firefox,
    ):
        url, house.thinker.script = f"http://127.0.0.1:{network.port}", ["f6", "g5"]
        await firefox.open(f"{url}/play?opponent=BabyBach&color=white")
        await firefox.press("#start", "Play BabyBach")
        await firefox.box("#status", "Your move")
        await firefox.drag(await firefox.square("e2"), "e4")
        await firefox.box("#moves", "f6")
        await firefox.click("d2", "d4")
        await firefox.box("#moves", "g5")
        await firefox.type("#typed-move input", "Qh5\n")
        await firefox.box("#status", "BabyBach checkmated")
        await firefox.box("#accuracy", "BabyBach")

        bob = await house.login("Bob")
        await house.register("Ann")
        await firefox.open(f"{url}/login")
        await firefox.type("[name=name]", "Ann")
        await firefox.type("[name=password]", f"{PASSWORD}\n")
        await firefox.box("#identity", "You are Ann")
        await bob.ask("match Ann 5 0 crazyhouse black fen 4k3/1P6/8/8/8/8/6P1/4K2R[N] w K - 0 1")
        await firefox.press("#banners button", "Accept")
        await firefox.box("#status", "Your move")
        await firefox.click("b7", "b8")
        await firefox.press("#promotion [title=knight]")
        await firefox.box("#moves", "b8=N")
        await firefox.click("e1", "g1")
        await firefox.box("square.current-premove")
        await bob.ask("Ke7")
        await firefox.box("#moves", "O-O")
        await bob.ask("Kd6")
        await firefox.box("#status", "Your move")
        await firefox.drag(await firefox.middle("#near-pocket button"), "e4")
        await firefox.box("#moves", "N@e4+")
        assert firefox.errors == []

        await house.restart()
        await firefox.box("#status", "when both players are back")
        bob = await house.login("Bob")
        await firefox.box("#status", "Bob to move")
        await bob.ask("draw")
        await firefox.press("#requests button", "Accept")
        await firefox.box("#status", "drawn by mutual agreement")
