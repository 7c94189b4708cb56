import { mayHoldToken, tokenSpans } from '../../../model/tokens/secrets.ts'
import { LIMITS } from '../../../support/limits.ts'
import { parseForm } from '../content/forms.ts'
import { serverTracker } from './server-facts.ts'
import type { TrackerType } from './tracker.ts'

const QUESTIONS = serverTracker(['modal_form_request', 'server_settings_response'], ({ bytes }, fields, knowledge) => {
  const id = fields.numberOf('form_id')
  const text = fields.textOf('data')
  const isMasked = mayHoldToken(bytes) && tokenSpans(text).length > 0
  const form = isMasked || bytes.length > LIMITS.formBytes ? null : parseForm(text)
  const others = [...knowledge.tables.forms].filter(([shown]) => shown !== id).slice(1 - LIMITS.openForms)
  knowledge.learn({ forms: new Map(form === null ? others : [...others, [id, form]]) })
})

const ANSWER = 'modal_form_response'

/** Remembers the questions of the latest forms until they are answered, which closes a form. */
export const SHOWN_FORMS: TrackerType = {
  packets: [...QUESTIONS.packets, ANSWER],
  create(game) {
    const questions = QUESTIONS.create(game)
    const { knowledge } = game
    return {
      see(record) {
        if (record.type.name !== ANSWER) return questions.see(record)
        const id = record.unmasked()?.numberOf('form_id')
        knowledge.learn({ forms: new Map([...knowledge.tables.forms].filter(([shown]) => shown !== id)) })
      },
    }
  },
}
