// What the bundle exports: the command's entry, and that of its second thread.
import { work as readInWorker } from '../api/parallel/worker.ts'
import { createWorkerLister } from './listing.ts'

export { main } from './main.ts'

export function work(): Promise<void> {
  return readInWorker(createWorkerLister)
}
