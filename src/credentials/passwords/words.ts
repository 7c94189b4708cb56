// Tests of whether a word means "password", in the languages of most servers, or looks like a password.

const SMALL_CAPITALS = 'ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡxʏᴢ'

/** Lower case, without colour codes, accents or decorative letters. `oldPassword` and `form.old_password` become words. */
export function plainText(text: string): string {
  return withoutAccents(text.replace(/§./g, '').replace(/(?<=[a-z])(?=[A-Z])|_/g, ' '))
    .toLowerCase()
    .replace(/[^ -~]/g, (letter) => String.fromCharCode(0x61 + SMALL_CAPITALS.indexOf(letter)).replace('`', letter))
    .replaceAll('ı', 'i')
    .replaceAll('ł', 'l')
}

function withoutAccents(text: string): string {
  return text.normalize('NFKD').replace(/[\u0300-\u036f]/g, '')
}

/** Joins space-separated alternatives into one regular expression, to be matched against text without accents. */
function anyOf(alternatives: string): RegExp {
  return new RegExp(withoutAccents(alternatives.trim().split(/\s+/).join('|')))
}

const PASSWORD = anyOf(String.raw`
  pass.?(?:word|wort|wd|code|phrase) \bpwd?\b senha contrasena mot.?de.?passe \bmdp\b wachtwoord kennwort \bhasl[oa]
  heslo sifre parola \bsandi\b mat.?khau jelszo losenord salasana adgangskode passord lozinka geslo slaptazod парол
  κωδικ รหัส 密[码碼] 口令 パスワード 暗証 비밀번호 كلمة.(?:ال)?(?:مرور|سر) סיסמ पासवर्ड`)
/** Words that may name a secret, but have other meanings too. */
const OTHER_SECRET = anyOf(String.raw`
  (?<!battle.?|season.?|game.?)\b(?:new|old)?pass\d?\b \b(?:pin|2fa|mfa|t?otp|token|secret|clave|api.?key)\b
  authenticator two.factor one.time verification`)
const CODE = anyOf(String.raw`\bcod(?:e|igo|ice) \bkode?\b код 验证码 驗證碼 コード 코드`)
const PUBLIC_CODE =
  /colou?r|format|\bhex|\brgb|promo|coupon|discount|\bzip|postal|country|language|source|error|conduct/

export const SIGN_IN = anyOf(String.raw`
  log.?(?:in|on)\b sign.?(?:in|up|on)\b regist(?!ry) \bauth(?:me|enticat|\b) \blogar cadastr \bentrar iniciar.?sesion
  connexion inscri(?:re|ption) anmeld einlogg inlogg \bgiris \bkayit loguj rejestr prihlas \bdaftar \bmasuk\b accedi
  dang.?(?:nhap|ky) логин регистр \bвход войти авториз 登[录錄入録] 注册 註冊 ログイン 로그인`)
export const ASKS_AGAIN = anyOf(
  String.raw`confirm repe[at] again re.?(?:type|enter) verif \bnew\b \bnov[ao] nuev повтор`,
)
/** Matches a request to type something, and not a mere mention of it. */
export const ASKS_TO_TYPE = anyOf(String.raw`
  \b(?:typ(?:e|ing)|retype|enter(?:ing)?|write|input|say|send|provide|chat|again|repeat|confirm|choose|wrong|incorrect|invalid)\b
  [:?]\s*$ digit[ea] escri[bv] escrev introdu ingres insir inseri informe \bentre \btape saisi \bgib\b \bgeben eingeb
  wpisz podaj \bgir \byaz \bvoer masukkan ketik nhap zadej введи напиши чат 输入 輸入 入力 입력 พิมพ์ กรอก ادخل`)

export function namesPassword(plain: string): boolean {
  return PASSWORD.test(plain)
}

/** Whether plain text names a password, a PIN, a token or a one-time code. */
export function namesSecret(plain: string): boolean {
  return PASSWORD.test(plain) || OTHER_SECRET.test(plain) || (CODE.test(plain) && !PUBLIC_CODE.test(plain))
}

/** Whether the text is what a program prints for a missing value. Such text shows a bug, and is never masked. */
export function isMissingValue(text: string): boolean {
  return /^(?:undefined|null|nil|None|NaN|\[object Object\])?$/.test(text)
}

/** Whether a word cannot occur in ordinary text by chance, so that masking it anywhere hides nothing else. */
export function isDistinctive(word: string): boolean {
  if (word.length < 5 || word.length > 256 || /\s/.test(word)) return false
  if (/\d/.test(word)) return /[\p{L}]/u.test(word) || /\d{6}/.test(word)
  return /\p{L}[@#$%^&*+=!?]+\p{L}|(?:\p{Ll}\p{Lu}.*){2}|[b-df-hj-np-tv-xz]{6}|^[!-~]{18}/u.test(word)
}

/**
 * Whether a word is a password by its look alone: it has lower-case letters and digits, and also a capital, a symbol or
 * a digit between letters. An id, an address, a version or a selector is not a password.
 */
export function looksLikePassword(word: string): boolean {
  if (word.length < 7 || word.length > 64 || !/\p{Ll}/u.test(word) || !/\d/.test(word)) return false
  if (/^[@#~^<[{("§]|[\s:/=,§]|\.\w+\.|\.[a-z]{2,4}$|^[\da-f-]+$|\d[vx]\d/i.test(word)) return false
  return (
    /[@#$%^&*+]|[!?].|\p{Lu}.*\d.*[!?]/u.test(word) ||
    (word.length > 7 && /\p{Lu}|^[a-z]+\d+[a-z][a-z\d]+$/u.test(word))
  )
}
