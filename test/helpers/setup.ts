// Runs before each test file. Other helpers are loaded once for many files, so hooks do not work at their top level.
import { afterAll } from 'vitest'
import { removeScratch } from './scratch.ts'

afterAll(removeScratch)
