export { TypedPasswords } from '../../../credentials/passwords/typed-passwords.ts'
