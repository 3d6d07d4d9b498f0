"""The panel that clicks on the saved page open: what they could mean, what each would read, and saving one.

The form holds all its state. The change that is saved is worked out again from the same fields as its preview.
"""

from starlette.responses import Response

from gluecrawl.errors import UsageError
from gluecrawl.jobs.spec import plan_remap
from gluecrawl.server.dashboard.calls import Call
from gluecrawl.server.dashboard.copies import state_of
from gluecrawl.server.dashboard.panel import Panel
from gluecrawl.server.dashboard.proposals import propose
from gluecrawl.server.limits import NEW_RUNS
from gluecrawl.server.routing import Endpoints

endpoint = Endpoints()
USES = {
    "column": "A column",
    "list": "This list",
    "skip": "Not a row",
    "detail": "The row's page",
    "next": "The next page",
}


@endpoint("GET", "/jobs/{job}/clicks")
def show_panel(call: Call) -> Response:
    panel = Panel(call)
    proposal = propose(panel)
    places = panel.copy.places
    return call.page(
        "clicks",
        job=call.job,
        panel=panel,
        proposal=proposal,
        given=call.text,
        wrong=call.texts("wrong"),
        clicked=[places[click.element] for click in panel.clicks],
        marked=[places[element] for element in proposal.marked if element in places],
        state=state_of(call),
        uses=USES,
    )


@endpoint("POST", "/jobs/{job}/clicks", limit=NEW_RUNS)
def save(call: Call) -> Response:
    panel = Panel(call)
    proposal = propose(panel)
    if proposal.action is None:
        raise UsageError(proposal.problem or "Choose the column, or give the new one a name.")
    notes = call.service.run_action(call.job, plan_remap(call.job, {})[0], proposal.action)
    role = "detail" if panel.on_detail else "listing"
    return call.go(f"/jobs/{call.job.id}/check?source={role}", *notes)
