// JSPrismarine, a server with its own RakNet and login code: jsprismarine.ts PORT FOLDER.
const [port, folder] = process.argv.slice(2)
process.env.JSP_DIR = folder
const { Config, Server } = await import('@jsprismarine/prismarine')
const { Logger } = await import('@jsprismarine/logger')

await new Server({ logger: new Logger(), config: new Config(), headless: true }).bootstrap('127.0.0.1', Number(port))
console.error('listening')
// A headless server does not keep the process alive.
setInterval(() => {}, 1000)
