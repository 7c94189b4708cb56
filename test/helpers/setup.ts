// Runs before each test file. Other helpers are loaded once for many files, so hooks do not work at their top level.
import { afterAll, beforeEach } from 'vitest'
import { seedRuns } from './in-thread.ts'
import { removeScratch } from './scratch.ts'

// A test gets the same pseudonyms in every run, whichever tests ran before it.
seedRuns('')
beforeEach(({ task }) => seedRuns(task.fullTestName))
afterAll(removeScratch)
