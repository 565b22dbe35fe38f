// Package model checks Tenantry's promises through seeded histories of edits, with no API server. The webhooks, the
// pipeline and the turns are the product's own. The stored objects, Cluster API and the clock are simulated.
// docs/contributing/testing.md says how to run it, and how to add an edit.
package model
