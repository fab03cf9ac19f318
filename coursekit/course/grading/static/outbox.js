// Marks on their way to the gradebook. Each stays in the browser's storage until the server has
// confirmed it, so neither a stopped server nor a closed tab can lose one.

const RETRY = 1500; // milliseconds

export class Outbox {
  // `on` holds what to call when a mark is saved or refused, and when the status changes.
  constructor(address, on) {
    this.address = address;
    this.on = on;
    this.tab = crypto.randomUUID();
    this.waiting = new Map();
    for (const [key, text] of Object.entries(localStorage)) {
      if (key.startsWith(`${address} `)) {
        const mark = JSON.parse(text);
        this.waiting.set(mark.file, mark);
      }
    }
  }

  key(mark) {
    return `${this.address} ${mark.file} ${mark.tab}`;
  }

  put({ file, ticked, typed, comment, revision }, delay = 0) {
    const before = this.waiting.get(file);
    const count = Math.max(Date.now(), (this.count ?? 0) + 1, (before?.count ?? 0) + 1);
    const mark = { file, ticked, typed, comment, count, tab: before?.tab ?? this.tab };
    mark.seen = before?.seen ?? revision;
    this.count = count;
    this.waiting.set(file, mark);
    localStorage.setItem(this.key(mark), JSON.stringify(mark));
    this.sendAfter(delay);
    this.on.status();
  }

  drop(file) {
    const mark = this.waiting.get(file);
    if (mark) localStorage.removeItem(this.key(mark));
    this.waiting.delete(file);
    this.on.status();
  }

  sendAfter(delay) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.send(), delay);
  }

  async send() {
    const mark = [...this.waiting.values()].find((one) => !one.refusal);
    if (!mark || this.isSending) return;
    this.isSending = true;
    try {
      const response = await fetch(this.address, { method: "POST", body: JSON.stringify(mark) });
      const reply = await response.json();
      if (response.status >= 500) throw new Error(reply.error);
      this.isCutOff = false;
      const latest = this.waiting.get(mark.file);
      if (response.ok) {
        this.on.saved(mark.file, reply.revision);
        if (latest === mark) this.drop(mark.file);
        else if (latest) latest.seen = reply.revision;
      } else if (latest === mark) {
        mark.refusal = reply.error;
        mark.isConflict = response.status === 409;
        await this.on.refused(mark);
      }
      this.sendAfter(0);
    } catch {
      this.isCutOff = true;
      this.sendAfter(RETRY);
    } finally {
      this.isSending = false;
      this.on.status();
    }
  }
}
