import { WorkBudget } from '../../src/support/work-budget.ts'

/** Runs as in the middle of a long flood: every work budget starts empty, so the input pays for all that it costs. */
export function withoutReserves<Result>(run: () => Result): Result {
  const { refill } = WorkBudget.prototype
  const emptied = new WeakSet<WorkBudget>()
  WorkBudget.prototype.refill = function (bytes) {
    if (!emptied.has(this)) this.spend(Infinity)
    emptied.add(this)
    refill.call(this, bytes)
  }
  try {
    return run()
  } finally {
    WorkBudget.prototype.refill = refill
  }
}
