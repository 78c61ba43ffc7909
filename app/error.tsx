"use client";

export default function PageError() {
  return (
    <section className="stack prose">
      <h1>This page cannot be shown</h1>
      <p role="alert">The server could not answer, most often because its database is unreachable. Its log says why.</p>
      <p>
        <button onClick={() => location.reload()}>Try again</button>
      </p>
    </section>
  );
}
