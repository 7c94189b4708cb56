export { work } from './parallel/worker.ts'
export { main } from './main.ts'
