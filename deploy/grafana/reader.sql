-- A user for Grafana that can read the dashboard's table and no text of any conversation.
-- Run it once the store exists, then set a password with psql's \password guard_grafana.
CREATE ROLE guard_grafana LOGIN;
GRANT SELECT (id, created_at, action, cause, mode, policy, model, reasons, confidence, answer_correct)
    ON guard_verdicts TO guard_grafana;
