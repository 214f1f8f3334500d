like: javascript
extensions: ts mts cts
grammar: typescript
