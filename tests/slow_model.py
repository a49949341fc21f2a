"""A model that takes time on the virtual clock."""

from actors.inference.port import ModelBusy
from tests.fakes import ScriptedModel


class SlowModel(ScriptedModel):
    """It shares its time among its jobs, as a CPU does, or takes them `one_by_one`."""

    def __init__(self, seconds, one_by_one=False):
        super().__init__()
        self.seconds, self.one_by_one, self.holding = seconds, one_by_one, True
        self.worked, self.wasted = {}, 0

    def cancel(self, job_id):
        self.wasted += self.worked.pop(job_id, 0)
        super().cancel(job_id)

    def work(self, seconds):
        self.notify(ModelBusy())
        jobs = list(self.held)[: 1 if self.one_by_one else None]
        for job_id in jobs:
            self.worked[job_id] = self.worked.get(job_id, 0) + seconds / len(jobs)
            if self.worked[job_id] >= self.seconds - 1e-6:
                del self.worked[job_id]
                self.finish(job_id)
