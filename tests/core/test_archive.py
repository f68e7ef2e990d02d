"""Partitions give the events of one piece, and the command writes them."""

import json
import os
import signal
import threading
import time

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

import tweet_atlas as ta
from tweet_atlas.core.archive.partitions import Box, Margin, plan_partitions
from tweet_atlas.core.command import main

pd = pytest.importorskip("pandas")
pytest.importorskip("distributed")
gpd = pytest.importorskip("geopandas")

DAY, START = 86400, 1_500_000_000
WORDS = ["".join(letters) for letters in np.random.default_rng(0).choice(list("abcdefghik"), (3000, 6))]


def town(lon, lat, days, seed=0):
    """60 tweets a day of chatter, a busy square, and a show every tenth day."""
    rng, name = np.random.default_rng(seed), "abcdef"[seed]
    groups = [(rng.uniform(0, days * DAY, days * 50), (0, 0), 0.03, "")]
    groups.append(((np.arange(days * 10) // 10 + rng.normal(0.5, 0.02, days * 10)) * DAY, (0, 0), 3e-4, ""))
    for day in range(5, days, 10):
        size = 15 + day // 10 + 30 * seed
        spot = rng.uniform(0.01, 0.03, 2)
        groups.append((day * DAY + rng.normal(0, 1500, size), spot, 3e-4, f" #{name}{WORDS[day]}"))
    return pd.concat(
        pd.DataFrame(
            {
                "time": START + times.round(),
                "lon": (lon + rng.normal(x, spread, len(times)) + 180) % 360 - 180,
                "lat": lat + rng.normal(y, spread, len(times)),
                "user": [f"{name}{number}" for number in rng.integers(0, 4000, len(times))],
                "text": [" ".join(rng.choice(words, 5)) + tag for words in [np.array(WORDS)] for _ in times],
            }
        )
        for times, (x, y), spread, tag in groups
    )


def numbered(*towns):
    frame = pd.concat(towns).sample(frac=1, random_state=0, ignore_index=True)
    return frame.assign(tweet_id=frame.index.astype(str))


@pytest.fixture(scope="module")
def season():
    return numbered(town(2.17, 41.39, 150))


def labels(folder):
    tweets = pd.read_parquet(folder / "tweets")
    assert tweets.tweet_id.is_unique
    return tweets.set_index(tweets.tweet_id.astype(int)).sort_index()


def assert_same_events(found, expected):
    """The same tweets together, whatever the ranks."""
    ids = labels(found.folder).event_id.fillna(0).to_numpy(int)
    pairs = set(zip(ids.tolist(), expected.event_id.tolist(), strict=True))
    assert len(pairs) == len(found.events) + 1 == len(expected.events) + 1 > 3
    for one, other in pairs - {(0, 0)}:
        event, twin = found.events[one - 1], expected.events[other - 1]
        for name in ("tweets", "users", "start", "end", "scale"):
            assert getattr(event, name) == getattr(twin, name)
        assert event.score == pytest.approx(twin.score, rel=1e-3)
        if twin.p_value is not None:
            assert np.log(event.p_value + 1e-300) == pytest.approx(np.log(twin.p_value + 1e-300), rel=1e-2)


def cut_at(monkeypatch, *boxes):
    monkeypatch.setattr("tweet_atlas.core.archive.running._plan", lambda *_: list(boxes))


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(1, 12), st.sampled_from([1, 10, 1000]))
def test_every_tweet_has_one_owner_whatever_its_order(seed, towns, days):
    rng = np.random.default_rng(seed)
    lon, lat = rng.uniform([-360, -85], [360, 85], (towns, 2))[rng.integers(0, towns, 600)].T
    points = np.array([rng.integers(0, days, 600) * DAY, lon, lat + rng.normal(0, 0.1, 600)])
    boxes = plan_partitions(points, 200, Margin(16 * DAY, 60_000))
    assert (sum(box.holds(points) for box in boxes) == 1).all()
    assert boxes == plan_partitions(points[:, rng.permutation(600)], 200, Margin(16 * DAY, 60_000))


def test_a_worldwide_month_is_cut_between_its_cities():
    rng, margin = np.random.default_rng(0), Margin(16 * DAY, 60_000)
    lon, lat = rng.uniform([-180, -50], [180, 60], (30, 2))[rng.integers(0, 30, 6000)].T
    points = np.array([rng.uniform(0, 30 * DAY, 6000), lon, lat]) + rng.normal(0, 0.05, (3, 6000))
    loads = [box.holds(points, margin).sum() for box in plan_partitions(points, 1000, margin)]
    assert max(loads) <= 1000 and sum(loads) == 6000


def test_slabs_of_time_give_the_events_and_landmarks_of_one_piece(season, tmp_path):
    found, expected = ta.find_events(season, folder=tmp_path, partition_tweets=5000), ta.find_events(season)
    assert found.partitions >= 3
    assert_same_events(found, expected)
    (square,), (twin,) = found.landmarks, expected.landmarks
    assert (square.tweets, square.users, square.start) == (twin.tweets, twin.users, twin.start)


@pytest.mark.parametrize("after", [-3600, 0, 3600])
def test_an_event_on_a_border_in_time_comes_whole(season, tmp_path, monkeypatch, after):
    cut = START + 75 * DAY + after
    cut_at(monkeypatch, Box(end=cut), Box(start=cut))
    assert_same_events(ta.find_events(season, folder=tmp_path), ta.find_events(season))


def test_an_event_on_the_date_line_and_a_corner_comes_whole(tmp_path, monkeypatch):
    frame = numbered(town(0, -16.8, 40))
    show = frame[frame.text.str.contains(WORDS[15]) & frame.text.str.contains("#")]
    frame["lon"] = (frame.lon - show.lon.median()) % 360 - 180
    sides, lat = ({"east": 0.0}, {"west": 0.0}), show.lat.median()
    cut_at(monkeypatch, *(Box(**side, **half) for side in sides for half in ({"north": lat}, {"south": lat})))
    assert_same_events(ta.find_events(frame, folder=tmp_path), ta.find_events(frame))


def test_tweet_scan_joins_a_cluster_that_runs_through_every_partition(season, tmp_path):
    count = 150 * 48
    chain = pd.DataFrame({"time": START + np.arange(count) * 1800.0, "lon": 2.5, "lat": 41.0, "text": "x"})
    frame = numbered(season, chain.assign(user=[f"w{number % 1500}" for number in range(count)]))
    chosen = {"text_model": "none", "min_tweets": 5}
    found = ta.tweet_scan(frame, folder=tmp_path, partition_tweets=4000, **chosen)
    assert found.partitions > 3 and (found.events[0].tweets, found.events[0].users) == (count, 1500)
    assert_same_events(found, ta.tweet_scan(frame, **chosen))


def test_a_dask_frame_gives_a_dask_frame_with_every_row(season):
    import dask.dataframe as dd

    frame = season.assign(lang="ca")
    frame.loc[:4, "time"] = np.nan
    found = ta.find_events(dd.from_pandas(frame, npartitions=3))
    assert found.events == ta.find_events(frame).events
    tweets = found.tweets_frame().compute()
    assert len(tweets) == len(frame) and (tweets.role == "excluded").sum() == 5 and set(tweets.lang) == {"ca"}


def test_workers_listen_on_loopback_and_a_killed_one_changes_nothing(season, tmp_path):
    import psutil

    from tweet_atlas.core.archive.workers import dask_client

    alone = ta.find_events(season, folder=tmp_path / "alone", partition_tweets=5000)
    with dask_client(workers=2) as client:
        workers = client.run(os.getpid)
        listening = {
            connection.laddr.ip
            for pid in (os.getpid(), *workers.values())
            for connection in psutil.Process(pid).net_connections()
            if connection.status == psutil.CONN_LISTEN
        }
        assert listening == {"127.0.0.1"}
        killed = []

        def kill_an_analysing_worker():
            while not killed and client.status == "running":
                for address, jobs in client.processing().items():
                    if not killed and any(job.startswith("analyse_partition") for job in jobs):
                        os.kill(workers[address], getattr(signal, "SIGKILL", signal.SIGTERM))
                        killed.append(address)
                time.sleep(0.01)

        threading.Thread(target=kill_an_analysing_worker, daemon=True).start()
        found = ta.find_events(season, folder=tmp_path / "two", partition_tweets=5000)
    assert killed and found.events == alone.events and found.landmarks == alone.landmarks
    pd.testing.assert_frame_equal(labels(found.folder), labels(alone.folder))


def test_the_command_accounts_for_every_line(season, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("tweet_atlas.core.archive.store._PART_ROWS", 4000)
    source, folder = tmp_path / "tweets.csv", tmp_path / "results"
    unplaced = season.tail(3).assign(lon=None, lat=None, tweet_id=["90001", "90002", "90003"])
    pd.concat([season, season.head(7), unplaced]).to_csv(source, index=False)
    assert main(["find-events", str(source), str(folder), "--min-authors", "5"]) == 0
    assert "Found 15 events" in capsys.readouterr().out
    run = json.loads((folder / "tweet-atlas.json").read_text())
    assert (run["read"], run["merged"], run["tweets"]) == (len(season) + 10, 7, len(season) + 3)
    assert run["parameters"]["MIN_AUTHORS"] == 5 and run["roles"]["excluded"] == 3
    events, tweets = gpd.read_file(folder / "events.gpkg", layer="events"), labels(folder)
    assert tweets.event_id.value_counts().sort_index().tolist() == events.tweets.tolist()
    assert sorted(entry.name for entry in folder.iterdir()) == ["events.gpkg", "tweet-atlas.json", "tweets"]


def test_an_import_feeds_the_other_commands(tmp_path):
    ta.write_sample(tmp_path / "synthetic.csv")
    tweets = ta.read_tweets(tmp_path / "synthetic.csv")
    assert main(["import", str(tmp_path / "synthetic.csv"), str(tmp_path / "imported")]) == 0
    assert (
        ta.find_events(tmp_path / "imported", folder=tmp_path / "a").events == ta.find_events(tweets).events
    )
    arguments = [str(tmp_path / "imported"), str(tmp_path / "a")]
    assert main(["tweet-scan", *arguments, "--text-model", "none"]) == 0
    assert labels(tmp_path / "a").event_id.max() == len(ta.tweet_scan(tweets, text_model="none").events)
    halves = [shapely.box(0, 0, middle := np.nanmedian(tweets.lon), 80), shapely.box(middle, 0, 20, 80)]
    gpd.GeoDataFrame({"name": ["west", "east"]}, geometry=halves, crs=4326).to_file(tmp_path / "halves.gpkg")
    assert main(["find-local-tweets", *arguments, "--regions", str(tmp_path / "halves.gpkg")]) == 0
    assert set(labels(tmp_path / "a").region.dropna()) == {"west", "east"}
    assert labels(tmp_path / "a").local_rank.min() == 1 and not (tmp_path / "a" / "events.gpkg").exists()


def test_a_failure_names_the_option_and_spares_the_folder(season, tmp_path, capsys):
    season.head(50).to_parquet(source := tmp_path / "few.parquet")
    arguments = ["find-events", str(source), str(folder := tmp_path / "results")]
    assert main(arguments) == 0 and "No events were found" in capsys.readouterr().err
    before = {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    for more, message in ((["--time", "sent"], "--time is 'sent'"), (["--eps-space", "0"], "--eps-space (")):
        assert main([*arguments, *more]) == 1 and message in capsys.readouterr().err
    assert before == {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    assert main([*arguments[:2], str(tmp_path)]) == 1 and "holds other files" in capsys.readouterr().err
    assert main(["import", str(folder), str(folder)]) == 1 and "the input" in capsys.readouterr().err


def test_large_events_are_sampled_for_the_map_and_small_ones_kept(season, tmp_path, monkeypatch):
    monkeypatch.setattr("tweet_atlas.core.archive.running.TWEETS_SHOWN", 280)
    found = ta.find_events(season, folder=tmp_path)
    shown = gpd.read_file(tmp_path / "events.gpkg", layer="tweets").event_id.value_counts()
    smallest = min(found.events, key=lambda event: event.tweets)
    assert shown[smallest.event_id] == smallest.tweets
    assert 250 < shown.sum() < 310 < sum(event.tweets for event in found.events)


def test_parquet_keeps_long_ids_and_its_projection(season, tmp_path):
    few = season.head(3)
    ids = pd.array([2**62 + 1, None, 2**62 + 3], "Int64")
    points = gpd.GeoDataFrame(
        {"id": ids, "time": few.time}, geometry=gpd.points_from_xy(few.lon, few.lat), crs=4326
    )
    points.to_crs(25831).to_parquet(tmp_path / "few.parquet")
    assert main(["import", str(tmp_path / "few.parquet"), str(tmp_path / "imported")]) == 0
    tweets = labels(tmp_path / "imported")
    assert tweets.tweet_id.tolist() == ["2", str(2**62 + 1), str(2**62 + 3)]
    np.testing.assert_allclose(tweets.lon, few.lon[[1, 0, 2]])


def test_damaged_or_mixed_input_is_refused(tmp_path):
    (tmp_path / "a.parquet").write_bytes(b"PAR1")
    with pytest.raises(ta.TweetAtlasError, match="cannot be read as Parquet"):
        ta.read_tweets(tmp_path)
    (tmp_path / "b.csv").write_text("text\nhello\n")
    with pytest.raises(ta.TweetAtlasError, match="both Parquet and other data"):
        ta.read_tweets(tmp_path)
