"""`frontier-lp compare`."""

from frontier_lp.cli.options import Cost, Files, Inputs, Outputs, Pool, Time, Translog


def compare(
    files: Files,
    inputs: Inputs,
    outputs: Outputs,
    cost: Cost = False,
    time: Time = None,
    pool: Pool = False,
    translog: Translog = False,
) -> None:
    """Set DEA, SDEA, StoNED and likelihood frontiers side by side."""
    import frontier_lp as flp
    from frontier_lp.cli.delivery import deliver
    from frontier_lp.cli.records import open_records
    from frontier_lp.reporting.page import Page

    records = open_records(files, inputs, outputs, by=None, time=time, exclude=None)
    settings = {"cost": cost, "translog": translog} | ({"pool": pool} if time else {})
    history = records.history() if time else {}
    result = flp.compare(records.x, records.y, **history, **settings, progress=True)
    for error in result.refusals.values() if files.drop_unusable else ():
        if isinstance(error, flp.DataError) and error.rows is not None:
            raise error  # so that the command runs again without those rows
    units = result.efficiency.add_prefix("efficiency_")
    if isinstance(screening := result.fits.get("sdea"), flp.ScreenResult):
        units.insert(0, "verdict", screening.verdict.to_numpy())
    deliver("compare", records.dataset, Page.of(result), units, result.tables(), settings=settings)
