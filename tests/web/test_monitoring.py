from prometheus_client.parser import text_string_to_metric_families


async def test_the_metrics_follow_the_hall(server, web):
    await server.start_game(moves="e4 e5 Nf3")
    await server.settle()
    text = await (await web.get("/metrics")).text()
    found = {
        sample.name.removeprefix("chess_ics_"): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    expected = {"players": 2, "connections": 2, "games": 1, "move_seconds_count": 3}
    expected |= {"writer_backlog": 0, "bot_queue": 0, "database_failing": 0}
    assert found.items() >= expected.items() and "loop_lag_seconds_count" in found


async def test_health_fails_with_the_database(server, web):
    assert await (await web.get("/healthz")).json() == {"success": True, "engineReady": True}
    server.hall.note_ledger_trouble("the disk is full")
    assert (await web.get("/healthz")).status == 503
